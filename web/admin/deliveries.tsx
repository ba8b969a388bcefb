import { type ReactNode, useEffect, useState } from "react";
import { api } from "../api/client.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { CHANNEL_LABELS } from "../ui/channels.ts";
import { Field, Select } from "../ui/field.tsx";
import { PAGE_SIZE, Paged } from "../ui/paged.tsx";
import { Empty, Notice } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import styles from "./admin.module.css";
import { asOperator, watched } from "./operator.ts";
import { type Choice, RequeueDialog } from "./requeue-dialog.tsx";
import {
  deliveries,
  type Delivery,
  type Filters,
  PRODUCTS,
  REASONS,
  recipientOf,
  WAITS,
} from "./wording.ts";

type Choices = [name: keyof Filters, label: string, labels: Record<string, string>];

const TYPING_PAUSE_MS = 300;

const BY_REASON: Choices = [
  "reason",
  "Reason",
  Object.fromEntries(Object.entries(REASONS).map(([reason, { label }]) => [reason, label])),
];
const BY_KIND: Choices[] = [
  ["channel", "Channel", CHANNEL_LABELS],
  ["product", "Product", PRODUCTS],
];

/** The columns of both lists. `why` tells why a delivery is in this one. */
function columns(header: string, why: (row: Delivery) => ReactNode): Column<Delivery>[] {
  return [
    { header: "Event", cell: ({ eventType }) => <code>{eventType}</code> },
    { header: "For", cell: (row) => <span title={row.recipient}>{recipientOf(row)}</span> },
    { header: "Channel", cell: ({ channel }) => CHANNEL_LABELS[channel] },
    {
      header,
      cell: (row) => (
        <>
          {why(row)}
          {row.lastError && <small className={styles.error}>Last error: {row.lastError}</small>}
        </>
      ),
    },
    { header: "Attempts", cell: ({ attempts }) => attempts },
  ];
}

export function Waiting() {
  return (
    <Card
      title="Waiting deliveries"
      lead="Oldest first. Each is sent by itself when its time comes."
    >
      <Filtered status="pending" choices={BY_KIND}>
        {(rows, _filters, isFiltered) => (
          <Table
            label="Waiting deliveries"
            rows={rows}
            rowKey={({ id }) => id}
            empty={<Empty title={isFiltered ? "No waiting delivery matches" : "Nothing waits"} />}
            columns={[
              ...columns("Waits for", ({ waitReason }) => WAITS[waitReason ?? ""] ?? "Its turn"),
              { header: "Queued", cell: ({ queuedAt }) => <Time at={queuedAt} /> },
              {
                header: "Next try",
                align: "end",
                cell: ({ dueAt, waitReason }) =>
                  dueAt && waitReason !== "paused" ? <Time at={dueAt} /> : "–",
              },
            ]}
          />
        )}
      </Filtered>
    </Card>
  );
}

export function Failures() {
  const [choice, setChoice] = useState<Choice>();
  const [requeued, setRequeued] = useState<number>();
  const requeueButton = (one: Delivery) => (
    <Button size="small" aria-label={`Requeue ${one.id}`} onClick={() => setChoice({ one })}>
      Requeue
    </Button>
  );

  return (
    <Card title="Failed deliveries">
      {requeued !== undefined && (
        <Notice>Requeued {deliveries(requeued)}. Latest requeues, below, shows how it ends.</Notice>
      )}
      <Filtered status="failed" choices={[BY_REASON, ...BY_KIND]}>
        {(rows, filters, isFiltered) => (
          <>
            {rows.length > 0 && (
              <div className="row">
                <Button onClick={() => setChoice({ filters })}>
                  {isFiltered ? "Requeue all that match" : "Requeue all"}
                </Button>
              </div>
            )}
            <Table
              label="Failed deliveries"
              rows={rows}
              rowKey={({ id }) => id}
              empty={
                <Empty title={isFiltered ? "No failed delivery matches" : "No failed deliveries"} />
              }
              columns={[
                ...columns("Reason", ({ outcomeReason }) => REASONS[outcomeReason ?? ""]?.label),
                { header: "Failed", cell: ({ settledAt }) => settledAt && <Time at={settledAt} /> },
                { header: "Action", align: "end", cell: requeueButton },
              ]}
            />
          </>
        )}
      </Filtered>
      {choice && (
        <RequeueDialog choice={choice} onDone={setRequeued} onClose={() => setChoice(undefined)} />
      )}
    </Card>
  );
}

interface FilteredProps {
  status: "pending" | "failed";
  choices: Choices[];
  children: (rows: Delivery[], filters: Filters, isFiltered: boolean) => ReactNode;
}

/** The deliveries of one status, under the controls that narrow them. */
function Filtered({ status, choices, children }: FilteredProps) {
  const [filters, setFilters] = useState<Filters>({});
  const [typed, setTyped] = useState("");
  useEffect(() => {
    const search = typed.trim() || undefined;
    const timer = setTimeout(() => setFilters((old) => ({ ...old, search })), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);

  async function load(cursor?: string) {
    const params = { query: { status, ...filters, limit: PAGE_SIZE, cursor } };
    const page = await asOperator((headers) =>
      api.GET("/api/admin/deliveries", { headers, params }),
    );
    return { data: page.deliveries, nextCursor: page.nextCursor };
  }

  return (
    <>
      <div className={`grid ${styles.totals}`}>
        <Field
          label="Search"
          type="search"
          placeholder="Name or error"
          maxLength={200}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        {choices.map(([name, label, labels]) => (
          <Select
            key={name}
            label={label}
            options={[
              { value: undefined, label: "Any" },
              ...Object.entries(labels).map(([value, label]) => ({ value, label })),
            ]}
            value={filters[name]}
            onChange={(value) => setFilters({ ...filters, [name]: value })}
          />
        ))}
      </div>
      <Paged
        queryKey={["admin", status, filters]}
        load={load}
        refetchInterval={watched.refetchInterval}
      >
        {(rows) => children(rows, filters, Object.values(filters).some(Boolean))}
      </Paged>
    </>
  );
}
