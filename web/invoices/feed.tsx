import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { answer, api } from "../api/client.ts";
import { useLiveEvents } from "../api/live.ts";
import { refresh } from "../api/queries.ts";
import { Card } from "../ui/card.tsx";
import { CHANNELS_IN_WORDS } from "../ui/channels.ts";
import { Paged } from "../ui/paged.tsx";
import { Badge, Empty, LiveBadge, Notice } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import styles from "./invoices.module.css";
import { type Alert, isInTrouble, type Own, subscriptionsQuery } from "./queries.ts";
import { TRIGGER_LOOKS } from "./triggers.ts";

/** A frame has no text, so the list is read again. */
const reload = () => void refresh("invoices");

export function Feed({ address }: Own) {
  async function load(cursor?: string) {
    const params = { path: { address }, query: { cursor } };
    const { alerts, nextCursor } = await answer(
      api.GET("/api/invoices/alerts/{address}", { params }),
    );
    return { data: alerts, nextCursor };
  }
  const isLive = useLiveEvents(
    { address },
    { onEvent: (event) => "invoiceId" in event && reload(), onGap: reload },
  );
  const subscriptions = useQuery({ ...subscriptionsQuery(address), staleTime: 0 });

  return (
    <>
      {subscriptions.data?.length === 0 && (
        <Notice>
          For now, alerts show only here.{" "}
          <Link href="/invoices/subscriptions">Get them by {CHANNELS_IN_WORDS}</Link>.
        </Notice>
      )}
      {subscriptions.data?.some(isInTrouble) && (
        <Notice tone="warning">
          A webhook of yours is missing alerts. <Link href="/invoices/webhooks">See which</Link>.
        </Notice>
      )}
      <Card title="Latest alerts" actions={<LiveBadge isLive={isLive} />}>
        <Paged queryKey={["invoices", "alerts"]} load={load}>
          {(alerts) => (
            <div role="log" aria-label="Alerts">
              {alerts.length === 0 ? (
                <Empty title="No alerts yet">
                  When an invoice of yours is submitted, funded, due or paid, it shows here at once.
                </Empty>
              ) : (
                <ul className={`plain-list ${styles.rows}`}>
                  {alerts.map((alert) => (
                    <AlertRow key={alert.id} {...alert} />
                  ))}
                </ul>
              )}
            </div>
          )}
        </Paged>
      </Card>
    </>
  );
}

function AlertRow({ trigger, invoiceId, message, createdAt }: Alert) {
  const { label, tone } = TRIGGER_LOOKS[trigger];
  return (
    <li className="stack tight">
      <div className="row spread">
        <span className="row">
          <strong>Invoice #{invoiceId}</strong>
          <Badge tone={tone}>{label}</Badge>
        </span>
        <span className="muted small">
          <Time at={createdAt} />
        </span>
      </div>
      <p>{message}</p>
    </li>
  );
}
