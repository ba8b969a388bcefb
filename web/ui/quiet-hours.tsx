import { Checkbox, Select } from "./field.tsx";

interface Hours {
  startHour: number;
  endHour: number;
  timezone: string;
}

const HOURS = Array.from({ length: 24 }, (_, hour) => `${String(hour).padStart(2, "0")}:00`);
const NIGHT = {
  startHour: 22,
  endHour: 7,
  timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
};
const ZONES = Intl.supportedValuesOf("timeZone");

export function QuietHours(props: {
  value: Hours | null;
  onChange: (value: Hours | null) => void;
}) {
  const { value, onChange } = props;
  const hourField = (hours: Hours, label: string, edge: "startHour" | "endHour") => (
    <Select
      label={label}
      value={hours[edge]}
      onChange={({ target }) => onChange({ ...hours, [edge]: Number(target.value) })}
    >
      {HOURS.map((name, hour) => (
        <option key={name} value={hour}>
          {name}
        </option>
      ))}
    </Select>
  );
  return (
    <>
      <Checkbox
        label="Hold email and texts during quiet hours"
        checked={value !== null}
        onChange={({ target }) => onChange(target.checked ? NIGHT : null)}
      />
      {value && (
        <div className="grid">
          {hourField(value, "From", "startHour")}
          {hourField(value, "Until", "endHour")}
          <Select
            label="Time zone"
            value={value.timezone}
            onChange={({ target }) => onChange({ ...value, timezone: target.value })}
          >
            {[...new Set(["UTC", ...ZONES, value.timezone])].map((zone) => (
              <option key={zone}>{zone}</option>
            ))}
          </Select>
        </div>
      )}
    </>
  );
}
