import { Button } from "../ui/button.tsx";
import { Field, type FieldProps } from "../ui/field.tsx";
import { isBlankOrZero, parseAmount } from "./amount.ts";

interface AmountFieldProps extends Omit<FieldProps, "value" | "onChange"> {
  /** The text as typed. `amountIn` reads it. */
  value: string;
  onChange: (text: string) => void;
}

export function AmountField({ value, onChange, error, ...field }: AmountFieldProps) {
  const parsed = parseAmount(value);
  // "0." is on its way to an amount, and should not be scolded yet.
  const isUnfinished = isBlankOrZero(value);
  const flaw = parsed.kind === "invalid" && (error || !isUnfinished) ? parsed.reason : undefined;
  const question = parsed.kind === "ambiguous" && `“${value.trim()}” can be read in two ways.`;
  return (
    <div className="stack tight">
      <Field
        inputMode="decimal"
        autoComplete="off"
        prefix="$"
        suffix="USDC"
        {...field}
        value={value}
        error={question || (flaw ?? error)}
        onChange={(event) => onChange(event.target.value)}
      />
      {parsed.kind === "ambiguous" && (
        <div className="row">
          {parsed.readings.map((reading) => (
            <Button key={reading} size="small" onClick={() => onChange(reading)}>
              I mean ${reading}
            </Button>
          ))}
        </div>
      )}
    </div>
  );
}
