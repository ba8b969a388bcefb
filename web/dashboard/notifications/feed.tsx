import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import { money, shortAddress } from "../../../src/platform/words.ts";
import { type Answer, answer, api } from "../../api/client.ts";
import { refresh } from "../../api/queries.ts";
import { Button, ButtonLink } from "../../ui/button.tsx";
import { Card } from "../../ui/card.tsx";
import { PAGE_SIZE, Paged } from "../../ui/paged.tsx";
import { Segmented } from "../../ui/segmented.tsx";
import { Badge, Empty, ErrorNotice } from "../../ui/states.tsx";
import { Time } from "../../ui/time.tsx";
import styles from "../dashboard.module.css";
import { Section } from "../section.tsx";
import { displayUrl } from "../../webhooks/wording.tsx";
import { useUnreadCount } from "./unread.ts";

type Entry = Answer<"/api/v1/notifications">["notifications"][number];

const FILTERS = [
  { value: false, label: "All" },
  { value: true, label: "Unread" },
];

async function loadEntries(unread: boolean, cursor?: string) {
  const params = { query: { limit: PAGE_SIZE, unread: String(unread), cursor } };
  const { notifications, nextCursor } = await answer(api.GET("/api/v1/notifications", { params }));
  return { data: notifications, nextCursor };
}

export function Feed() {
  const [isUnreadOnly, setUnreadOnly] = useState(false);
  const unread = useUnreadCount();
  const marking = useMutation({
    mutationFn: (body: { all: true } | { notificationIds: string[] }) =>
      api.POST("/api/v1/notifications/read", { body }),
    onSuccess: () => refresh("notifications"),
  });
  return (
    <Section
      title="Notifications"
      actions={<ButtonLink href="/dashboard/settings/notifications">Preferences</ButtonLink>}
    >
      <Card>
        <div className="row spread">
          <Segmented label="Show" options={FILTERS} value={isUnreadOnly} onChange={setUnreadOnly} />
          <Button
            size="small"
            disabled={unread === 0}
            onClick={() => marking.mutate({ all: true })}
          >
            Mark all as read
          </Button>
        </div>
        <ErrorNotice error={marking.error} />
        <Paged
          queryKey={["notifications", "feed", isUnreadOnly]}
          load={(cursor) => loadEntries(isUnreadOnly, cursor)}
        >
          {(entries) =>
            entries.length === 0 ? (
              <Empty title="You are up to date">Tips and delivery problems show here.</Empty>
            ) : (
              <ol className={styles.feed} aria-label="Notifications">
                {entries.map((entry) => (
                  <li key={entry.id}>
                    <span className={styles.dot} data-unread={!entry.read} />
                    <div>
                      <News entry={entry} />
                      <p className="muted small">
                        <Time at={entry.createdAt} />
                        {entry.sent && " · Emailed"}
                      </p>
                    </div>
                    {!entry.read && (
                      <Button
                        size="small"
                        variant="quiet"
                        onClick={() => marking.mutate({ notificationIds: [entry.id] })}
                      >
                        Mark read
                      </Button>
                    )}
                  </li>
                ))}
              </ol>
            )
          }
        </Paged>
      </Card>
    </Section>
  );
}

const WEBHOOK_NEWS = {
  WEBHOOK_FAILED: "A webhook failed",
  WEBHOOK_PAUSED: "We paused a webhook",
  WEBHOOK_GAVE_UP: "A webhook missed events that you can resend",
};

const answered = (status: number | null) => (status === null ? "" : ` (HTTP ${status})`);

function News({ entry }: { entry: Entry }) {
  switch (entry.type) {
    case "TIP_RECEIVED": {
      const { from, amount, message, messageHidden, heldRaw } = entry.payload;
      return (
        <p>
          {shortAddress(from)} tipped <strong>{money(amount)}</strong>{" "}
          {message && <bdi className="muted">“{message}”</bdi>}{" "}
          {messageHidden && <Badge tone="warning">Hidden</Badge>}{" "}
          {heldRaw && (
            <Link href="/dashboard/earnings">
              Your {money(heldRaw)} was held for you to withdraw
            </Link>
          )}
        </p>
      );
    }
    case "WEBHOOK_FAILED":
    case "WEBHOOK_PAUSED":
    case "WEBHOOK_GAVE_UP": {
      const { webhookId, url, statusCode } = entry.payload;
      return (
        <p>
          <strong>{WEBHOOK_NEWS[entry.type]}</strong>
          {answered(statusCode)}.{" "}
          {url && <Link href={`/dashboard/webhooks/${webhookId}`}>{displayUrl(url)}</Link>}
        </p>
      );
    }
    case "EMAIL_FAILED":
    case "SMS_FAILED":
      return (
        <p>
          <strong>{entry.type === "SMS_FAILED" ? "A text" : "An email"} to you was not sent</strong>
          {answered(entry.payload.statusCode)}.{" "}
          <Link href="/dashboard/settings/notifications">Check your details</Link>
        </p>
      );
  }
}
