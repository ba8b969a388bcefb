import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { answer, api } from "../api/client.ts";
import { refresh } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { CHANNEL_LABELS } from "../ui/channels.ts";
import { ConfirmButton } from "../ui/confirm.tsx";
import { Field, Form } from "../ui/field.tsx";
import { Badge, ErrorNotice, Notice } from "../ui/states.tsx";
import styles from "./invoices.module.css";
import { type Subscription } from "./queries.ts";
import { inWords } from "./triggers.ts";

const withId = (id: number) => ({ params: { path: { id: String(id) } } });

/** Each answers what to tell the user. */
const ACTIONS = {
  async test(id: number) {
    const sent = await answer(api.POST("/api/invoices/test-webhook", { body: { id } }));
    if (sent.success) return "The test was delivered.";
    const status = sent.statusCode === 500 ? "with 500, or not at all" : sent.statusCode;
    throw new Error(`The test failed: the webhook answered ${status}.`);
  },
  async resume(id: number) {
    await api.POST("/api/invoices/subscriptions/{id}/resume", withId(id));
    await refresh("invoices");
    return "It is resumed, and gets what was kept for it.";
  },
  async askAgain(id: number) {
    await api.POST("/api/invoices/subscriptions/{id}/confirmation", withId(id));
    return "A new confirmation is on its way.";
  },
};

type Action = keyof typeof ACTIONS;

async function unsubscribe(id: number): Promise<void> {
  await api.DELETE("/api/invoices/unsubscribe", { body: { id } });
  await refresh("invoices");
}

interface RowProps {
  subscription: Subscription;
  isChannelOff: boolean;
}

export function SubscriptionRow({ subscription, isChannelOff }: RowProps) {
  const { id, channel, destination, triggers, fallback, confirmed, paused } = subscription;
  const acting = useMutation({ mutationFn: (action: Action) => ACTIONS[action](id) });
  const button = (action: Action, label: string) => (
    <Button
      size="small"
      busy={acting.isPending && acting.variables === action}
      onClick={() => acting.mutate(action)}
    >
      {label}
    </Button>
  );
  const isStale = confirmed && acting.variables === "askAgain";

  return (
    <li className="stack tight">
      <div className="row spread">
        <div className={styles.destination}>
          <div className="row">
            <strong>{destination}</strong>
            <Status subscription={subscription} isChannelOff={isChannelOff} />
            {fallback && <Badge>Fallback</Badge>}
          </div>
          <p className="muted small">
            {CHANNEL_LABELS[channel]} · {inWords(triggers)}
          </p>
        </div>
        <div className="row">
          {paused && button("resume", "Resume")}
          {channel === "webhook" && button("test", "Send a test")}
          {!confirmed &&
            button("askAgain", channel === "sms" ? "Resend the code" : "Resend the link")}
          <ConfirmButton
            label="Remove"
            size="small"
            title="Remove this subscription?"
            action="Remove it"
            onConfirm={() => unsubscribe(id)}
          >
            <p className={styles.destination}>{destination} will get no more alerts.</p>
          </ConfirmButton>
        </div>
      </div>
      {paused && <p className="small">It answered 410, or has only failed for five days.</p>}
      {!confirmed && channel === "email" && (
        <p className="small">Follow the link in the mail that was sent to it.</p>
      )}
      {!confirmed && channel === "sms" && <CodeForm id={id} />}
      {acting.data && !isStale && <Notice tone="good">{acting.data}</Notice>}
      <ErrorNotice error={acting.error} />
    </li>
  );
}

function Status({ subscription: { confirmed, paused }, isChannelOff }: RowProps) {
  if (!confirmed) return <Badge tone="warning">Not confirmed</Badge>;
  if (paused) return <Badge tone="bad">Paused</Badge>;
  return isChannelOff ? <Badge>Off in settings</Badge> : <Badge tone="good">Active</Badge>;
}

function CodeForm({ id }: { id: number }) {
  const [code, setCode] = useState("");
  const confirming = useMutation({
    mutationFn: () =>
      api.POST("/api/invoices/subscriptions/{id}/confirm", { ...withId(id), body: { code } }),
    onSuccess: () => refresh("invoices"),
  });
  return (
    <div className={styles.code}>
      <Form onSubmit={confirming.mutate}>
        <Field
          label="Code from the text"
          inputMode="numeric"
          autoComplete="one-time-code"
          error={confirming.error?.message.replace(/^code: /, "This ")}
          value={code}
          onChange={(event) => setCode(event.target.value)}
        />
        <Button type="submit" busy={confirming.isPending}>
          Confirm
        </Button>
      </Form>
    </div>
  );
}
