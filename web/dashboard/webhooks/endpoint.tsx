import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link, useLocation, useParams } from "wouter";
import { refresh } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { Card } from "../../ui/card.tsx";
import { ConfirmButton } from "../../ui/confirm.tsx";
import { CopyButton } from "../../ui/copy.tsx";
import { Facts } from "../../ui/facts.tsx";
import { ErrorNotice, Loaded, Notice } from "../../ui/states.tsx";
import { dateTime, Time } from "../../ui/time.tsx";
import { Section } from "../section.tsx";
import { Deliveries } from "./deliveries.tsx";
import { EditDialog } from "./edit.tsx";
import { type Outcome, type Webhook, webhooksQuery } from "./families.ts";
import { RotateButton } from "./rotate.tsx";
import { Undelivered } from "./undelivered.tsx";
import { displayUrl, eventList, Health, purposeOf } from "./wording.tsx";

const PAUSES = {
  owner: "You paused this webhook.",
  gone: "We paused this webhook, because it answered that it no longer exists.",
  failing: "We paused this webhook, because it only failed for five days.",
};

export function EndpointPage() {
  const { id } = useParams<{ id: string }>();
  const query = useQuery(webhooksQuery);
  return (
    <>
      <p className="small">
        <Link href="/dashboard/webhooks">← All webhooks</Link>
      </p>
      <Loaded query={query}>
        {(webhooks) => {
          const webhook = webhooks.find((known) => known.id === id);
          return webhook ? (
            <Endpoint key={id} webhook={webhook} />
          ) : (
            <Section title="Webhook not found">
              <p className="muted">It may have been deleted.</p>
            </Section>
          );
        }}
      </Loaded>
    </>
  );
}

function Endpoint({ webhook }: { webhook: Webhook }) {
  const { id, family, url, enabled, disabledReason, failingSince, mutedEvents } = webhook;
  const { previousSecretExpiresAt: overlapEnd = null } = webhook;
  const [, navigate] = useLocation();
  const [isEditing, setEditing] = useState(false);
  const onSuccess = () => refresh("webhooks", "deliveries");
  const pinging = useMutation({ mutationFn: () => family.ping(id), onSuccess });
  const switching = useMutation({
    mutationFn: () => family.change(id, { enabled: !enabled }),
    onSuccess,
  });

  async function remove() {
    await family.remove(id);
    navigate("/dashboard/webhooks");
    await refresh("webhooks", "notifications");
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
    <Section title={displayUrl(url)} actions={actions}>
      <ErrorNotice error={switching.error ?? pinging.error} />
      {pinging.data && <PingResult {...pinging.data} />}
      {disabledReason && (
        <Notice tone="warning">
          {PAUSES[disabledReason]} Its events are kept for 7 days, and sent when you resume.
        </Notice>
      )}
      {mutedEvents.length > 0 && (
        <Notice tone="warning">
          Webhooks are switched off in your{" "}
          <Link href="/dashboard/settings/notifications">notification preferences</Link>, so tips
          are neither sent here nor kept for later.
        </Notice>
      )}
      <Card>
        <Facts
          of={{
            Status: <Health of={webhook} />,
            For: purposeOf(webhook),
            Events: eventList(webhook),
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
          {webhook.format !== "discord" && <RotateButton webhook={webhook} />}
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
      {isEditing && <EditDialog webhook={webhook} onClose={() => setEditing(false)} />}
    </Section>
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
