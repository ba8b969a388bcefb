import { StrKey } from "@stellar/stellar-sdk/base";
import { type ComponentProps, useState } from "react";
import { percent } from "../../src/platform/words.ts";
import { Button } from "../ui/button.tsx";
import { Field } from "../ui/field.tsx";
import { Badge, Notice } from "../ui/states.tsx";
import type { Argument } from "../wallet/call.ts";
import { TransactionForm } from "../wallet/transaction-form.tsx";
import styles from "./splits-form.module.css";
import { bpsIn, type Split, WHOLE_BPS } from "./splits.ts";

const MOST_RECIPIENTS = 20;

/** A recipient, as typed. */
export interface Row {
  to: string;
  share: string;
}

export function rowsOf(splits: Split[]): Row[] {
  return splits.map(({ to, bps }) => ({ to, share: `${bps / 100}` }));
}

interface SplitsFormProps extends Pick<
  ComponentProps<typeof TransactionForm>,
  "transaction" | "action"
> {
  rows: Row[];
  /** The creator's own address. */
  own: string;
  onChange: (rows: Row[]) => void;
  /** Called only with splits that the contract accepts. */
  onSubmit: (splits: Split[]) => void;
}

export function SplitsForm({ rows, own, onChange, onSubmit, ...form }: SplitsFormProps) {
  const [wasTried, setTried] = useState(false);
  const splits = rows.map(({ to, share }) => ({
    to: to.trim().toUpperCase(),
    bps: bpsIn(share) ?? 0,
  }));
  const total = splits.reduce((sum, { bps }) => sum + bps, 0);
  const flaws = splits.map(({ to, bps }, index) => ({
    to: addressFlaw(to, splits.slice(0, index)),
    share: bps === 0 ? "0.01 to 100." : undefined,
  }));

  function edit(index: number, change: Partial<Row>) {
    onChange(rows.map((row, at) => (at === index ? { ...row, ...change } : row)));
  }

  function submit() {
    setTried(true);
    if (total === WHOLE_BPS && flaws.every(({ to, share }) => !to && !share)) onSubmit(splits);
  }

  return (
    <TransactionForm {...form} onSubmit={submit}>
      {rows.map(({ to, share }, index) => (
        <div
          key={index}
          className={styles.recipient}
          role="group"
          aria-label={`Recipient ${index + 1}`}
        >
          <Field
            label={to === own ? "Wallet (yours)" : "Wallet"}
            placeholder="G…"
            autoComplete="off"
            spellCheck={false}
            value={to}
            onChange={(event) => edit(index, { to: event.target.value })}
            error={wasTried ? flaws[index]?.to : undefined}
          />
          <Field
            label="Share"
            suffix="%"
            inputMode="decimal"
            value={share}
            onChange={(event) => edit(index, { share: event.target.value })}
            error={wasTried ? flaws[index]?.share : undefined}
          />
          <Button
            variant="quiet"
            size="small"
            aria-label="Remove"
            disabled={rows.length === 1}
            onClick={() => onChange(rows.toSpliced(index, 1))}
          >
            ✕
          </Button>
        </div>
      ))}
      <div className="row spread">
        <Button
          size="small"
          disabled={rows.length >= MOST_RECIPIENTS}
          onClick={() => onChange([...rows, { to: "", share: "" }])}
        >
          Add a collaborator
        </Button>
        <Badge tone={total === WHOLE_BPS ? "good" : "warning"}>Total {percent(total)}</Badge>
      </div>
      {wasTried && total !== WHOLE_BPS && (
        <Notice tone="bad">The shares must add up to 100%.</Notice>
      )}
    </TransactionForm>
  );
}

function addressFlaw(address: string, earlier: Split[]): string | undefined {
  if (!StrKey.isValidEd25519PublicKey(address)) return "This is not a Stellar account (G…).";
  return earlier.some(({ to }) => to === address) ? "This wallet is already listed." : undefined;
}

/** As `create_jar` and `update_splits` take them. */
export function splitsArgument(splits: Split[]): Argument {
  return {
    vec: splits.map(({ to, bps }) => ({ struct: { to: { address: to }, bps: { u32: bps } } })),
  };
}
