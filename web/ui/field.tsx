import { type ChangeEvent, type ComponentProps, type ReactNode, useId } from "react";

interface Labelling {
  label: string;
  hint?: ReactNode;
  error?: string;
  prefix?: string;
  suffix?: string;
}

interface Wiring {
  id: string;
  "aria-invalid": boolean;
  "aria-describedby": string;
}

function Labelled(props: Labelling & { children: (wiring: Wiring) => ReactNode }) {
  const { label, hint, error, prefix, suffix, children } = props;
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <div className="control">
        {prefix && <span>{prefix}</span>}
        {children({ id, "aria-invalid": Boolean(error), "aria-describedby": `${id}-note` })}
        {suffix && <span>{suffix}</span>}
      </div>
      <div id={`${id}-note`} className="field-note">
        {error ? <span role="alert">{error}</span> : hint}
      </div>
    </div>
  );
}

export type FieldProps = Labelling & ComponentProps<"input">;

export function Field({ label, hint, error, prefix, suffix, ...input }: FieldProps) {
  return (
    <Labelled {...{ label, hint, error, prefix, suffix }}>
      {(wiring) => <input {...wiring} {...input} />}
    </Labelled>
  );
}

export function TextArea({ label, hint, error, ...area }: Labelling & ComponentProps<"textarea">) {
  return (
    <Labelled {...{ label, hint, error }}>
      {(wiring) => <textarea rows={3} {...wiring} {...area} />}
    </Labelled>
  );
}

/** One choice among some values. */
export interface ChoiceProps<Value> {
  label: string;
  options: readonly { value: Value; label: string }[];
  value: Value | undefined;
  onChange: (value: Value) => void;
}

export function Select<Value>(props: ChoiceProps<Value> & Pick<Labelling, "hint" | "error">) {
  const { options, value, onChange, ...labelling } = props;
  function choose({ target }: ChangeEvent<HTMLSelectElement>) {
    const chosen = options[target.selectedIndex];
    if (chosen) onChange(chosen.value);
  }
  return (
    <Labelled {...labelling}>
      {(wiring) => (
        <select {...wiring} value={String(value)} onChange={choose}>
          {options.map((option) => (
            <option key={option.label} value={String(option.value)}>
              {option.label}
            </option>
          ))}
        </select>
      )}
    </Labelled>
  );
}

export function Checkbox({ label, ...input }: { label: ReactNode } & ComponentProps<"input">) {
  return (
    <label className="checkbox">
      <input type="checkbox" {...input} />
      {label}
    </label>
  );
}

/** A form that the app submits, and whose errors the app words. */
export function Form({ onSubmit, children }: { onSubmit: () => void; children: ReactNode }) {
  return (
    <form
      className="stack"
      noValidate
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      {children}
    </form>
  );
}
