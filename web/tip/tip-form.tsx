import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { count, money } from "../../src/platform/words.ts";
import { AmountField } from "../money/amount-field.tsx";
import { amountIn } from "../money/amount.ts";
import { Button } from "../ui/button.tsx";
import { Form, TextArea } from "../ui/field.tsx";
import { nameOf } from "../ui/name.ts";
import { Segmented } from "../ui/segmented.tsx";
import { ErrorNotice } from "../ui/states.tsx";
import { callContract } from "../wallet/contract.ts";
import { type Tip, tipCall } from "../wallet/tip-call.ts";
import { useCall } from "../wallet/use-call.ts";
import { bytesLeft, cleanMessage } from "./message.ts";
import { beginPledge, monthlyTermsQuery } from "./pledge.ts";
import { Pledging } from "./pledging.tsx";
import { confirmJar, type Creator } from "./query.ts";
import { Shares } from "./shares.tsx";
import { Thanks } from "./thanks.tsx";

const PRESETS = ["2", "5", "10", "25"].map((value) => ({ value, label: `$${value}` }));
const RHYTHMS = [
  { value: false, label: "One-time" },
  { value: true, label: "Monthly" },
];

export function TipForm({ creator }: { creator: Creator }) {
  const [typed, setTyped] = useState("5");
  const [message, setMessage] = useState("");
  const [isMonthly, setMonthly] = useState(false);
  const { data: terms } = useQuery(monthlyTermsQuery);
  const [wasTried, setTried] = useState(false);
  const sending = useCall(async (tip: Tip, onStep) => {
    await confirmJar(creator);
    const receipt = await callContract({ ...tipCall(tip), onStep });
    setMessage("");
    return receipt;
  });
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
    else sending.mutate(tip);
  }

  if (sending.isSuccess) {
    return (
      <Thanks hash={sending.data.hash} onAgain={sending.reset}>
        Your {money(sending.variables.amount)} tip to {nameOf(creator)} went through.
      </Thanks>
    );
  }
  const action = ["Tip", amount && money(amount), monthly && "monthly"].filter(Boolean).join(" ");
  return (
    <Pledging creator={creator}>
      <Form onSubmit={submit}>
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
          onChange={(event) => setMessage(event.target.value)}
          hint={`Public, and permanent. ${count(left, "byte")} left.`}
          error={left < 0 ? `Too long: remove ${count(-left, "byte")}.` : undefined}
        />
        <ErrorNotice error={sending.error} />
        <Button type="submit" variant="primary" size="large" busy={sending.isPending}>
          <span aria-live={sending.isPending ? "polite" : "off"}>
            {sending.stepLabel ?? action}
          </span>
        </Button>
        <Shares splits={creator.jar.splits ?? []} amount={amount} />
      </Form>
    </Pledging>
  );
}
