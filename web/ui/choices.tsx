import { Checkbox } from "./field.tsx";

interface ChoicesProps<Value> {
  label: string;
  options: readonly Value[];
  nameOf?: (value: Value) => string;
  value: readonly string[];
  onChange: (value: Value[]) => void;
}

/** Any number out of a few. */
export function Choices<Value extends string>(props: ChoicesProps<Value>) {
  const { label, options, nameOf = String, value, onChange } = props;
  const toggle = (toggled: Value) =>
    onChange(options.filter((option) => value.includes(option) !== (option === toggled)));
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
