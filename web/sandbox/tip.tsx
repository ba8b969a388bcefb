import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { money } from "../../src/platform/words.ts";
import { answer, api } from "../api/client.ts";
import { queries } from "../api/queries.ts";
import { AmountField } from "../money/amount-field.tsx";
import { amountIn } from "../money/amount.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Checkbox, Field, Form } from "../ui/field.tsx";
import { SlugField } from "../ui/slug-field.tsx";
import { ErrorNotice, Notice } from "../ui/states.tsx";
import styles from "./sandbox.module.css";
import { stateQuery } from "./state.ts";

export function TipCard() {
  const [slug, setSlug] = useState("demo");
  const [amount, setAmount] = useState("5");
  const [message, setMessage] = useState("Hello from the sandbox");
  const tipping = useMutation({
    async mutationFn() {
      const raw = amountIn(amount);
      if (raw === undefined) throw new Error("Enter an amount, such as 5 or 2.50.");
      await api.POST("/api/v1/sandbox/tips", { body: { slug, amountRaw: String(raw), message } });
      return `A supporter tipped ${money(raw)}.`;
    },
  });
  return (
    <Card title="Send a tip">
      <Form onSubmit={tipping.mutate}>
        <div className={`grid ${styles.fields}`}>
          <SlugField
            label="Creator"
            maxLength={64}
            value={slug}
            onChange={(event) => setSlug(event.target.value)}
          />
          <AmountField label="Amount" value={amount} onChange={setAmount} />
        </div>
        <Field
          label="Message"
          value={message}
          onChange={(event) => setMessage(event.target.value)}
        />
        <div className="row spread">
          <Button type="submit" busy={tipping.isPending}>
            Send the tip
          </Button>
          <AutoTips />
        </div>
        {tipping.data && <Notice tone="good">{tipping.data}</Notice>}
        <ErrorNotice error={tipping.error} />
      </Form>
    </Card>
  );
}

function AutoTips() {
  const { data: state } = useQuery(stateQuery);
  // A mutation reports a moment after the click, and the box would flicker back meanwhile.
  const [wanted, setWanted] = useState<boolean>();
  const switching = useMutation({
    mutationFn: (autoTips: boolean) =>
      answer(api.PATCH("/api/v1/sandbox/state", { body: { autoTips } })),
    onSuccess: (changed) => queries.setQueryData(stateQuery.queryKey, changed),
    onSettled: () => setWanted(undefined),
  });
  return (
    <>
      <Checkbox
        label="Tip @demo every 15 seconds"
        disabled={!state}
        checked={wanted ?? state?.autoTips ?? false}
        onChange={({ target: { checked } }) => {
          setWanted(checked);
          switching.mutate(checked);
        }}
      />
      <ErrorNotice error={switching.error} />
    </>
  );
}
