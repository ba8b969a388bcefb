import { useId } from "react";
import type { ChoiceProps } from "./field.tsx";

/** One choice among a few, side by side. */
export function Segmented<Value>({ label, options, value, onChange }: ChoiceProps<Value>) {
  const name = useId();
  return (
    <div className="segmented" role="radiogroup" aria-label={label}>
      {options.map((option) => (
        <label key={option.label}>
          <input
            type="radio"
            name={name}
            checked={option.value === value}
            onChange={() => onChange(option.value)}
          />
          {option.label}
        </label>
      ))}
    </div>
  );
}
