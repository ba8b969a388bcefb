import { useQuery } from "@tanstack/react-query";
import { lazy, Suspense, useState } from "react";
import { count, money } from "../../src/platform/words.ts";
import { AmountField } from "../money/amount-field.tsx";
import { amountIn } from "../money/amount.ts";
import { TextArea } from "../ui/field.tsx";
import { Segmented } from "../ui/segmented.tsx";
import { Loading } from "../ui/states.tsx";
import { tipCall } from "../wallet/tip-call.ts";
import { TransactionForm } from "../wallet/transaction-form.tsx";
import { useTransaction } from "../wallet/use-transaction.ts";
import { bytesLeft, cleanMessage } from "./message.ts";
import { beginPledge, monthlyTermsQuery, usePledge } from "./pledge.ts";
import { confirmJar, type Creator } from "./query.ts";
import { Shares } from "./shares.tsx";
import { noteGiven, Thanks, useGiven } from "./thanks.tsx";

const Monthly = lazy(() => import("./monthly.tsx"));

const PRESETS = ["2", "5", "10", "25"].map((value) => ({ value, label: `$${value}` }));
const RHYTHMS = [
  { value: false, label: "One-time" },
  { value: true, label: "Monthly" },
];

interface Entry {
  typed: string;
  message: string;
}

export function TipForm({ creator }: { creator: Creator }) {
  const [entry, setEntry] = useState<Entry>({ typed: "5", message: "" });
  const [isMonthly, setMonthly] = useState(false);
  const { data: terms } = useQuery(monthlyTermsQuery);
  const [wasTried, setTried] = useState(false);
  const given = useGiven(creator);
  const pledge = usePledge(creator.id);
  const sending = useTransaction<Entry>(`tip ${creator.id}`, ({ hash, movedRaw }, { typed }) => {
    noteGiven(creator, { hash, amountRaw: movedRaw ?? String(amountIn(typed)) });
    setEntry({ typed, message: "" });
  });
  const { typed, message } = sending.note ?? entry;
  const setTyped = (text: string) => setEntry({ typed: text, message });
  const amount = amountIn(typed);
  const left = bytesLeft(message);
  const monthly = isMonthly && terms;
  const least = monthly ? BigInt(monthly.minAmountRaw) : 0n;
  const flaw =
    amount === undefined
      ? "Enter an amount."
      : amount < least && `A monthly tip is at least ${money(least)}.`;

  function submit() {
    setTried(true);
    if (amount === undefined || flaw || left < 0) return;
    const tip = { jarId: creator.jarId, amount, message: cleanMessage(message) };
    if (monthly) beginPledge(creator.id, tip, monthly);
    else sending.start(() => ({ ...tipCall(tip), verify: () => confirmJar(creator) }), entry);
  }

  // A tip that is under way is never hidden, whatever another tab has begun or ended.
  if (sending.step === "idle" && pledge) {
    return (
      <Suspense fallback={<Loading />}>
        <Monthly key={pledge.id} creator={creator} pledge={pledge} />
      </Suspense>
    );
  }
  if (sending.step === "idle" && given) return <Thanks creator={creator} given={given} />;

  const action = ["Tip", amount && money(amount), monthly && "monthly"].filter(Boolean).join(" ");
  return (
    <>
      <TransactionForm transaction={sending} action={action} onSubmit={submit}>
        {terms && (
          <Segmented label="How often" options={RHYTHMS} value={isMonthly} onChange={setMonthly} />
        )}
        <Segmented label="Suggested tips" options={PRESETS} value={typed} onChange={setTyped} />
        <AmountField
          label="Amount"
          value={typed}
          onChange={setTyped}
          error={wasTried && flaw ? flaw : undefined}
        />
        <TextArea
          label="Message (optional)"
          placeholder="Say something nice"
          dir="auto"
          rows={2}
          value={message}
          onChange={(event) => setEntry({ typed, message: event.target.value })}
          hint={`Public, and permanent. ${count(left, "byte")} left.`}
          error={left < 0 ? `Too long: remove ${count(-left, "byte")}.` : undefined}
        />
      </TransactionForm>
      <Shares splits={creator.jar.splits ?? []} amount={amount} />
    </>
  );
}
