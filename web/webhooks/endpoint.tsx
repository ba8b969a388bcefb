import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Link, useLocation } from "wouter";
import { count } from "../../src/platform/words.ts";
import { answer, api } from "../api/client.ts";
import { refresh } from "../api/queries.ts";
import type { HeadingProps } from "../app/heading.tsx";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { ConfirmButton } from "../ui/confirm.tsx";
import { CopyButton } from "../ui/copy.tsx";
import { Facts } from "../ui/facts.tsx";
import { ErrorNotice, Notice } from "../ui/states.tsx";
import { dateTime, Time } from "../ui/time.tsx";
import { Deliveries } from "./deliveries.tsx";
import { EditDialog } from "./form.tsx";
import { at, ENDPOINT, type EventType, type Outcome, type Webhook } from "./queries.ts";
import { RotateButton } from "./rotate.tsx";
import { Undelivered } from "./undelivered.tsx";
import { displayUrl, eventList, Health, productsOf, purposeOf } from "./wording.tsx";

const PAUSES = {
  owner: "You paused this webhook.",
  gone: "We paused this webhook, because it answered that it no longer exists.",
  failing: "We paused this webhook, because it only failed for five days.",
};

/** Where a product's webhooks are switched on and off. */
const PREFERENCES: Partial<Record<string, { href: string; what: string }>> = {
  tips: { href: "~/dashboard/settings/notifications", what: "tips" },
  invoices: { href: "~/invoices/settings", what: "alerts" },
};

interface EndpointProps {
  webhook: Webhook;
  types: EventType[];
  Title: (props: HeadingProps) => ReactNode;
}

export function EndpointPage({ webhook, types, Title }: EndpointProps) {
  const { id, url, enabled, disabledReason, failingSince, mutedEvents, batchSize } = webhook;
  const { previousSecretExpiresAt: overlapEnd } = webhook;
  const muted = PREFERENCES[productsOf(types, mutedEvents)[0] ?? ""];
  const [, navigate] = useLocation();
  const [isEditing, setEditing] = useState(false);
  const onSuccess = () => refresh("webhooks", "deliveries");
  const pinging = useMutation({
    mutationFn: () => answer(api.POST(`${ENDPOINT}/ping`, at(id))),
    onSuccess,
  });
  const switching = useMutation({
    mutationFn: () => api.PATCH(ENDPOINT, { ...at(id), body: { enabled: !enabled } }),
    onSuccess,
  });

  async function remove() {
    await api.DELETE(ENDPOINT, at(id));
    navigate("/");
    await refresh("webhooks", "notifications", "invoices");
  }

  const actions = (
    <>
      <Button busy={switching.isPending} onClick={() => switching.mutate()}>
        {enabled ? "Pause" : "Resume"}
      </Button>
      <Button variant="primary" busy={pinging.isPending} onClick={() => pinging.mutate()}>
        Send a test
      </Button>
    </>
  );
  return (
    <>
      <Title title={displayUrl(url)} actions={actions} />
      <ErrorNotice error={switching.error ?? pinging.error} />
      {pinging.data && <PingResult {...pinging.data} />}
      {disabledReason && (
        <Notice tone="warning">
          {PAUSES[disabledReason]} Its events are kept for 7 days, and sent when you resume.
        </Notice>
      )}
      {muted && (
        <Notice tone="warning">
          Webhooks are switched off in your <Link href={muted.href}>notification preferences</Link>,
          so {mutedEvents.length < webhook.events.length && "some "}
          {muted.what} are neither sent here nor kept for later.
        </Notice>
      )}
      <Card>
        <Facts
          of={{
            Status: <Health of={webhook} />,
            For: purposeOf(webhook, types),
            Events: eventList(webhook, types),
            Headers: webhook.headerNames.join(", ") || null,
            Order: webhook.ordered ? "One request at a time" : null,
            Batches: batchSize && `Up to ${count(batchSize, "event")}`,
            Fallback: webhook.fallback ? "Used only when your other subscriptions fail" : null,
            Added: dateTime(webhook.createdAt),
            "Failing since": failingSince && dateTime(failingSince),
            "Old secret ends": overlapEnd && <Time at={overlapEnd} />,
          }}
        />
        <div className="row">
          <CopyButton text={url} label="Copy URL" />
          <Button size="small" onClick={() => setEditing(true)}>
            Edit
          </Button>
          {webhook.format === "json" && <RotateButton webhook={webhook} />}
          <ConfirmButton
            label="Delete"
            size="small"
            title="Delete this webhook?"
            action="Delete webhook"
            onConfirm={remove}
          >
            <p>Its history and the events that wait for it are deleted too.</p>
          </ConfirmButton>
        </div>
      </Card>
      <Undelivered webhook={webhook} />
      <Deliveries webhook={webhook} />
      {isEditing && <EditDialog {...{ webhook, types }} onClose={() => setEditing(false)} />}
    </>
  );
}

function PingResult({ success, statusCode, durationMs, response }: Outcome) {
  const answer =
    statusCode === null ? (response ?? "No answer.") : `HTTP ${statusCode} in ${durationMs} ms.`;
  return (
    <Notice tone={success ? "good" : "bad"}>
      The test {success ? "arrived" : "failed"}: {answer}
    </Notice>
  );
}
