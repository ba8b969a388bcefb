import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { answer, api } from "../api/client.ts";
import { useLiveEvents } from "../api/live.ts";
import { queries } from "../api/queries.ts";
import { Card } from "../ui/card.tsx";
import { Badge, Empty, Loaded, Notice } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import styles from "./invoices.module.css";
import { about, type Alert, type Own, subscriptionsQuery } from "./queries.ts";
import { TRIGGER_LOOKS } from "./triggers.ts";

const queryKey = ["invoices", "alerts"];

/** A frame has no text, so the list is read again. A read under way may be from before the frame. */
async function reload(): Promise<void> {
  await queries.cancelQueries({ queryKey });
  await queries.invalidateQueries({ queryKey });
}

export function Feed({ address }: Own) {
  const feed = useQuery({
    queryKey,
    queryFn: () => answer(api.GET("/api/invoices/alerts/{address}", about(address))),
  });
  const isLive = useLiveEvents(
    { address },
    { onEvent: (event) => "invoiceId" in event && void reload(), onGap: () => void reload() },
  );
  const subscriptions = useQuery(subscriptionsQuery(address));
  const status = isLive ? <Badge tone="good">Live</Badge> : <Badge>Connecting…</Badge>;

  return (
    <>
      {subscriptions.data?.length === 0 && (
        <Notice>
          For now, alerts show only here.{" "}
          <Link href="/invoices/subscriptions">Get them by email, SMS or webhook</Link>.
        </Notice>
      )}
      <Card title="Latest alerts" actions={status}>
        <Loaded query={feed}>
          {({ alerts }) => (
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
        </Loaded>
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
