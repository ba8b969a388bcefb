import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link, Route, Switch } from "wouter";
import { Heading, type HeadingProps } from "../app/heading.tsx";
import { Card } from "../ui/card.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { EndpointPage } from "./endpoint.tsx";
import { AddButton } from "./form.tsx";
import { type EventType, eventTypesQuery, type Webhook, webhooksQuery } from "./queries.ts";
import styles from "./webhooks.module.css";
import { displayUrl, eventList, Health, purposeOf } from "./wording.tsx";

interface ScreenProps {
  /** Whose events a new webhook starts with. */
  product: string;
  Title?: (props: HeadingProps) => ReactNode;
}

/** The account's webhooks, of every product. It goes in a nested route. */
export function WebhooksScreen({ product, Title = Heading }: ScreenProps) {
  const query = useQuery(webhooksQuery);
  const page = (id: string, types: EventType[]) => (webhooks: Webhook[]) => {
    const webhook = webhooks.find((known) => known.id === id);
    if (!webhook) return <Title title="Webhook not found" lead="It may have been deleted." />;
    return <EndpointPage key={id} {...{ webhook, types, Title }} />;
  };
  return (
    <Loaded query={useQuery(eventTypesQuery)}>
      {(types) => (
        <Switch>
          <Route path="/:id">
            {({ id }) => (
              <>
                <p className="small">
                  <Link href="/">← All webhooks</Link>
                </p>
                <Loaded query={query}>{page(id, types)}</Loaded>
              </>
            )}
          </Route>
          <Route>
            <Title
              title="Webhooks"
              lead="Send events to your server, or to a channel in Discord or Slack."
              actions={<AddButton webhooks={query.data ?? []} {...{ types, product }} />}
            />
            <Card>
              <Loaded query={query}>{(webhooks) => <List {...{ webhooks, types }} />}</Loaded>
            </Card>
          </Route>
        </Switch>
      )}
    </Loaded>
  );
}

function List({ webhooks, types }: { webhooks: Webhook[]; types: EventType[] }) {
  const columns: Column<Webhook>[] = [
    {
      header: "Destination",
      cell: ({ id, url }) => (
        <Link href={`/${id}`} className={styles.url}>
          {displayUrl(url)}
        </Link>
      ),
    },
    { header: "For", cell: (webhook) => purposeOf(webhook, types) },
    { header: "Events", cell: (webhook) => eventList(webhook, types) },
    { header: "Status", align: "end", cell: (webhook) => <Health of={webhook} /> },
  ];
  return (
    <Table
      label="Webhooks"
      columns={columns}
      rows={webhooks}
      rowKey={({ id }) => id}
      empty={
        <Empty title="No webhooks yet">
          Each event is signed, retried if it fails, and kept here with its answer.
        </Empty>
      }
    />
  );
}
