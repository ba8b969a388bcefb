import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { count } from "../../src/platform/words.ts";
import { api } from "../api/client.ts";
import { refresh } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { CHANNEL_LABELS } from "../ui/channels.ts";
import { ConfirmButton } from "../ui/confirm.tsx";
import { Field, Form } from "../ui/field.tsx";
import { Badge, ErrorNotice, Notice } from "../ui/states.tsx";
import styles from "./invoices.module.css";
import type { Subscription } from "./queries.ts";
import { inWords } from "./triggers.ts";

const withId = (id: number) => ({ params: { path: { id: String(id) } } });

async function unsubscribe(id: number): Promise<void> {
  await api.DELETE("/api/invoices/unsubscribe", { body: { id } });
  await refresh("invoices");
}

interface RowProps {
  subscription: Subscription;
}

export function SubscriptionRow({ subscription }: RowProps) {
  const { id, channel, destination, triggers, fallback, confirmed } = subscription;
  const asking = useMutation({
    mutationFn: () => api.POST("/api/invoices/subscriptions/{id}/confirmation", withId(id)),
    onSuccess: () => refresh("invoices"),
  });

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
          {!confirmed && (
            <Button size="small" busy={asking.isPending} onClick={() => asking.mutate()}>
              {channel === "sms" ? "Resend the code" : "Resend the link"}
            </Button>
          )}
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
      {asking.isSuccess && !confirmed && (
        <Notice tone="good">A new confirmation is on its way.</Notice>
      )}
      <ErrorNotice error={asking.error} />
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
    paused && "Its provider says that it no longer exists.",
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
