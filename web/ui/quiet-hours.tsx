import { Checkbox, Select } from "./field.tsx";

interface Hours {
  startHour: number;
  endHour: number;
  timezone: string;
}

const HOURS = Array.from({ length: 24 }, (_, hour) => ({
  value: hour,
  label: `${String(hour).padStart(2, "0")}:00`,
}));
const NIGHT = {
  startHour: 22,
  endHour: 7,
  timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
};

/** The browser lists neither UTC nor a zone's other names. */
function zonesWith(chosen: string) {
  const zones = new Set(["UTC", ...Intl.supportedValuesOf("timeZone"), chosen]);
  return Array.from(zones, (value) => ({ value, label: value }));
}

export function QuietHours(props: {
  value: Hours | null;
  onChange: (value: Hours | null) => void;
}) {
  const { value, onChange } = props;

  return (
    <>
      <Checkbox
        label="Hold email and texts during quiet hours"
        checked={value !== null}
        onChange={({ target }) => onChange(target.checked ? NIGHT : null)}
      />
      {value && (
        <div className="grid">
          <Select
            label="From"
            options={HOURS}
            value={value.startHour}
            onChange={(startHour) => onChange({ ...value, startHour })}
          />
          <Select
            label="Until"
            options={HOURS}
            value={value.endHour}
            onChange={(endHour) => onChange({ ...value, endHour })}
          />
          <Select
            label="Time zone"
            options={zonesWith(value.timezone)}
            value={value.timezone}
            onChange={(timezone) => onChange({ ...value, timezone })}
          />
        </div>
      )}
    </>
  );
}
