import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { queries } from "../api/queries.ts";
import { AmountField } from "../money/amount-field.tsx";
import { amountIn, money } from "../money/amount.ts";
import { Button } from "../ui/button.tsx";
import { Form, TextArea } from "../ui/field.tsx";
import { Segmented } from "../ui/segmented.tsx";
import { ErrorNotice } from "../ui/states.tsx";
import { type Step, STEP_LABELS } from "../wallet/contract.ts";
import { bytesLeft, cleanMessage } from "./message.ts";
import { type Creator, nameOf, tipPageQuery } from "./query.ts";
import { sendTip, type Tip } from "./send-tip.ts";
import { Shares } from "./shares.tsx";
import { Thanks } from "./thanks.tsx";

const PRESETS = ["2", "5", "10", "25"].map((value) => ({ value, label: `$${value}` }));

export function TipForm({ creator }: { creator: Creator }) {
  const [typed, setTyped] = useState("5");
  const [message, setMessage] = useState("");
  const [wasTried, setTried] = useState(false);
  const [step, setStep] = useState<Step>("preparing");
  const sending = useMutation({
    async mutationFn(tip: Tip) {
      setStep("preparing");
      await confirmJar(creator);
      return sendTip(tip, setStep);
    },
    onSuccess: () => setMessage(""),
  });
  const amount = amountIn(typed);
  const left = bytesLeft(message);

  function submit() {
    setTried(true);
    if (amount === undefined || left < 0) return;
    sending.mutate({ jarId: creator.jarId, amount, message: cleanMessage(message) });
  }

  if (sending.isSuccess) {
    return (
      <Thanks hash={sending.data.hash} onAgain={sending.reset}>
        Your {money(sending.variables.amount)} tip to {nameOf(creator)} went through.
      </Thanks>
    );
  }
  const action = amount === undefined ? "Tip" : `Tip ${money(amount)}`;
  return (
    <Form onSubmit={submit}>
      <Segmented label="Suggested tips" options={PRESETS} value={typed} onChange={setTyped} />
      <AmountField
        label="Amount"
        value={typed}
        onChange={setTyped}
        error={wasTried && amount === undefined ? "Enter an amount." : undefined}
      />
      <TextArea
        label="Message (optional)"
        placeholder="Say something nice"
        dir="auto"
        value={message}
        onChange={(event) => setMessage(event.target.value)}
        hint={`Public, and permanent. ${left} bytes left.`}
        error={
          left < 0 ? `Too long: remove ${-left} ${left === -1 ? "byte" : "bytes"}.` : undefined
        }
      />
      <ErrorNotice error={sending.error} />
      <Button type="submit" variant="primary" size="large" busy={sending.isPending}>
        <span aria-live={sending.isPending ? "polite" : "off"}>
          {sending.isPending ? STEP_LABELS[step] : action}
        </span>
      </Button>
      <Shares splits={creator.jar.splits ?? []} amount={amount} />
    </Form>
  );
}

/** A page can stay open for days, in which time its jar can change hands. */
async function confirmJar({ slug, jarId }: Creator): Promise<void> {
  const { creator } = await queries.query({ ...tipPageQuery(slug), staleTime: 0 });
  if (creator.jar.status !== "verified" || creator.jarId !== jarId) {
    throw new Error("This jar has changed since the page was opened. Nothing was sent.");
  }
}
