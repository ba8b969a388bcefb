import { Checkbox } from "./field.tsx";

interface ChoicesProps<Value> {
  label: string;
  options: readonly Value[];
  nameOf?: (value: Value) => string;
  value: readonly Value[];
  onChange: (value: Value[]) => void;
}

/** Any number out of a few. A chosen value that is not among the options stays chosen. */
export function Choices<Value extends string>(props: ChoicesProps<Value>) {
  const { label, options, nameOf = String, value, onChange } = props;
  const toggle = (toggled: Value) =>
    onChange(
      value.includes(toggled) ? value.filter((each) => each !== toggled) : [...value, toggled],
    );
  return (
    <fieldset className="choices">
      <legend>{label}</legend>
      {options.map((option) => (
        <Checkbox
          key={option}
          label={nameOf(option)}
          checked={value.includes(option)}
          onChange={() => toggle(option)}
        />
      ))}
    </fieldset>
  );
}
