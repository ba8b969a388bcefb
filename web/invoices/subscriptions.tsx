import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { CHANNELS_IN_WORDS } from "../ui/channels.ts";
import { Empty, Loaded } from "../ui/states.tsx";
import { AddDialog } from "./add-dialog.tsx";
import styles from "./invoices.module.css";
import { type Own, subscriptionsQuery } from "./queries.ts";
import { SubscriptionRow } from "./subscription.tsx";

export function Subscriptions({ address }: Own) {
  const [isAdding, setAdding] = useState(false);
  const subscriptions = useQuery(subscriptionsQuery(address));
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
            <Empty title="No subscriptions yet">
              Choose which alerts you get by {CHANNELS_IN_WORDS}.
            </Empty>
          ) : (
            <ul className={`plain-list ${styles.rows}`}>
              {list.map((subscription) => (
                <SubscriptionRow key={subscription.id} subscription={subscription} />
              ))}
            </ul>
          )
        }
      </Loaded>
      {isAdding && <AddDialog address={address} onClose={() => setAdding(false)} />}
    </Card>
  );
}
