import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { AddDialog } from "./add-dialog.tsx";
import styles from "./invoices.module.css";
import { type Own, subscriptionsQuery } from "./queries.ts";
import { SubscriptionRow } from "./subscription.tsx";

export function Subscriptions({ address }: Own) {
  const [isAdding, setAdding] = useState(false);
  const subscriptions = useQuery({
    ...subscriptionsQuery(address),
    select: (all) => all.filter(({ channel }) => channel !== "webhook"),
  });
  const add = (
    <Button variant="primary" onClick={() => setAdding(true)}>
      Add a subscription
    </Button>
  );
  return (
    <Card title="Where alerts go" actions={add}>
      <Loaded query={subscriptions}>
        {(list) =>
          list.length === 0 ? (
            <Empty title="No subscriptions yet">Choose where alerts reach you, and which.</Empty>
          ) : (
            <ul className={`plain-list ${styles.rows}`}>
              {list.map((subscription) => (
                <SubscriptionRow key={subscription.id} subscription={subscription} />
              ))}
            </ul>
          )
        }
      </Loaded>
      <p className="muted small">
        For your server, Discord or Slack, see <Link href="/invoices/webhooks">your webhooks</Link>.
      </p>
      {isAdding && <AddDialog address={address} onClose={() => setAdding(false)} />}
    </Card>
  );
}
