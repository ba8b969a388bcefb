import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { Card } from "../../ui/card.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import styles from "../dashboard.module.css";
import { Section } from "../section.tsx";
import { AddButton } from "./add.tsx";
import { type Webhook, webhooksQuery } from "./families.ts";
import { displayUrl, eventList, Health, purposeOf } from "./wording.tsx";

const COLUMNS: Column<Webhook>[] = [
  {
    header: "Destination",
    cell: ({ id, url }) => (
      <Link href={`/dashboard/webhooks/${id}`} className={styles.url}>
        {displayUrl(url)}
      </Link>
    ),
  },
  { header: "For", cell: purposeOf },
  { header: "Events", cell: eventList },
  { header: "Status", align: "end", cell: (webhook) => <Health of={webhook} /> },
];

export function Webhooks() {
  const query = useQuery(webhooksQuery);
  return (
    <Section
      title="Webhooks"
      lead="Send tips and billing events to your server, or tips to a Discord channel."
      actions={<AddButton webhooks={query.data ?? []} />}
    >
      <Card>
        <Loaded query={query}>
          {(webhooks) => (
            <Table
              label="Webhooks"
              columns={COLUMNS}
              rows={webhooks}
              rowKey={({ id }) => id}
              empty={
                <Empty title="No webhooks yet">
                  Each event is signed, retried if it fails, and kept here with its answer.
                </Empty>
              }
            />
          )}
        </Loaded>
      </Card>
    </Section>
  );
}
