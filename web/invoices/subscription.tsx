import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { count } from "../../src/platform/words.ts";
import { answer, api } from "../api/client.ts";
import { refresh } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { CHANNEL_LABELS } from "../ui/channels.ts";
import { ConfirmButton } from "../ui/confirm.tsx";
import { Field, Form } from "../ui/field.tsx";
import { Badge, ErrorNotice, Notice } from "../ui/states.tsx";
import styles from "./invoices.module.css";
import { isInTrouble, type Subscription } from "./queries.ts";
import { inWords } from "./triggers.ts";
import { WebhookLog } from "./webhook-log.tsx";

const withId = (id: number) => ({ params: { path: { id: String(id) } } });

/** Each answers what to tell the user. */
const ACTIONS = {
  async test(id: number) {
    const sent = await answer(api.POST("/api/invoices/test-webhook", { body: { id } }));
    await refresh("invoices");
    if (sent.success) return "The test was delivered.";
    const status = sent.statusCode === 500 ? "with 500, or not at all" : sent.statusCode;
    throw new Error(`The test failed: the webhook answered ${status}.`);
  },
  async resume(id: number) {
    await api.POST("/api/invoices/subscriptions/{id}/resume", withId(id));
    await refresh("invoices");
    return "It is resumed, and gets what was kept for it.";
  },
  async resend(id: number) {
    const { resent } = await answer(
      api.POST("/api/invoices/subscriptions/{id}/resend", withId(id)),
    );
    await refresh("invoices");
    return resent === 0 ? "Nothing was left to send." : `Sending ${count(resent, "alert")} again.`;
  },
  async askAgain(id: number) {
    await api.POST("/api/invoices/subscriptions/{id}/confirmation", withId(id));
    await refresh("invoices");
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
}

export function SubscriptionRow({ subscription }: RowProps) {
  const { id, channel, destination, triggers, fallback, confirmed, paused } = subscription;
  const [isLogOpen, setLogOpen] = useState(false);
  const hasMissed = channel === "webhook" && subscription.failed + subscription.pending > 0;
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
            <Status subscription={subscription} />
            {fallback && <Badge>Fallback</Badge>}
          </div>
          <p className="muted small">
            {CHANNEL_LABELS[channel]} · {inWords(triggers)}
          </p>
        </div>
        <div className="row">
          {paused
            ? button("resume", "Resume")
            : hasMissed && button("resend", "Send what it missed")}
          {channel === "webhook" && (
            <>
              <Button size="small" onClick={() => setLogOpen(true)}>
                Log
              </Button>
              {button("test", "Send a test")}
            </>
          )}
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
      {notesOn(subscription).map((note) => (
        <p key={note} className="small">
          {note}
        </p>
      ))}
      {!confirmed && channel === "sms" && <CodeForm id={id} />}
      {acting.data && !isStale && <Notice tone="good">{acting.data}</Notice>}
      <ErrorNotice error={acting.error} />
      {isLogOpen && <WebhookLog webhook={subscription} onClose={() => setLogOpen(false)} />}
    </li>
  );
}

const isMuted = ({ triggers, muted_triggers: muted }: Subscription) =>
  triggers.every((trigger) => muted.includes(trigger));

function Status({ subscription }: RowProps) {
  const { unsubscribed, confirmed, paused, failing_since: failingSince } = subscription;
  if (unsubscribed) return <Badge>Unsubscribed</Badge>;
  if (!confirmed) return <Badge tone="warning">Not confirmed</Badge>;
  if (paused) return <Badge tone="bad">Paused</Badge>;
  if (isMuted(subscription)) return <Badge>Off in settings</Badge>;
  if (failingSince !== null) return <Badge tone="bad">Failing</Badge>;
  if (isInTrouble(subscription)) return <Badge tone="bad">Missed alerts</Badge>;
  return <Badge tone="good">Active</Badge>;
}

/** Whatever keeps alerts from it. */
function notesOn(subscription: Subscription): string[] {
  const { channel, unsubscribed, confirmed, paused, failed, pending } = subscription;
  if (unsubscribed) return ["It gets no mail until its owner follows a new link."];
  if (!confirmed)
    return channel === "email" ? ["Follow the link in the mail that was sent to it."] : [];
  const muted = isMuted(subscription) ? [] : subscription.muted_triggers;
  return [
    paused && "It answered that it no longer exists, or has only failed for five days.",
    failed > 0 && `${count(failed, "alert")} could not be delivered.`,
    pending > 0 && `${count(pending, "alert is", "alerts are")} waiting.`,
    muted.length > 0 && `Off in settings: ${inWords(muted)}.`,
  ].filter((note) => note !== false);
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
          error={confirming.error?.message.replace(/^code /, "This ")}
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
