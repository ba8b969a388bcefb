import { useState } from "react";
import { api } from "../api/client.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { CHANNEL_LABELS } from "../ui/channels.ts";
import { Select } from "../ui/field.tsx";
import { PAGE_SIZE, Paged } from "../ui/paged.tsx";
import { Empty, Notice } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import styles from "./admin.module.css";
import { asOperator, watched } from "./operator.ts";
import { type Choice, type Delivery, RequeueDialog } from "./requeue-dialog.tsx";
import { deliveries, type Filters, REASONS } from "./wording.ts";

const FILTERS: [name: keyof Filters, label: string, labels: Record<string, string>][] = [
  [
    "reason",
    "Reason",
    Object.fromEntries(Object.entries(REASONS).map(([reason, { label }]) => [reason, label])),
  ],
  ["channel", "Channel", CHANNEL_LABELS],
  ["product", "Product", { tips: "Tips", billing: "Billing", invoices: "Invoices" }],
];

const anyOf = (labels: Record<string, string>) => [
  { value: undefined, label: "Any" },
  ...Object.entries(labels).map(([value, label]) => ({ value, label })),
];

async function loadFailed(filters: Filters, cursor?: string) {
  const params = { query: { status: "failed", ...filters, limit: PAGE_SIZE, cursor } };
  const page = await asOperator((headers) => api.GET("/api/admin/deliveries", { headers, params }));
  return { data: page.deliveries, nextCursor: page.nextCursor };
}

export function Failures() {
  const [filters, setFilters] = useState<Filters>({});
  const [choice, setChoice] = useState<Choice>();
  const [requeued, setRequeued] = useState<number>();

  const isFiltered = Object.values(filters).some(Boolean);

  return (
    <Card title="Failed deliveries">
      <div className={`grid ${styles.totals}`}>
        {FILTERS.map(([name, label, labels]) => (
          <Select
            key={name}
            label={label}
            options={anyOf(labels)}
            value={filters[name]}
            onChange={(value) => setFilters({ ...filters, [name]: value })}
          />
        ))}
      </div>
      {requeued !== undefined && <Notice tone="good">Requeued {deliveries(requeued)}.</Notice>}
      <Paged
        queryKey={["admin", "failed", filters]}
        load={(cursor) => loadFailed(filters, cursor)}
        refetchInterval={watched.refetchInterval}
      >
        {(rows) => (
          <>
            {rows.length > 0 && (
              <div className="row">
                <Button onClick={() => setChoice({ filters })}>
                  {isFiltered ? "Requeue all that match" : "Requeue all"}
                </Button>
              </div>
            )}
            <FailureTable
              rows={rows}
              isFiltered={isFiltered}
              onChoose={(one) => setChoice({ one })}
            />
          </>
        )}
      </Paged>
      {choice && (
        <RequeueDialog choice={choice} onDone={setRequeued} onClose={() => setChoice(undefined)} />
      )}
    </Card>
  );
}

interface FailureTableProps {
  rows: Delivery[];
  isFiltered: boolean;
  onChoose: (delivery: Delivery) => void;
}

function FailureTable({ rows, isFiltered, onChoose }: FailureTableProps) {
  return (
    <Table
      label="Failed deliveries"
      rows={rows}
      rowKey={({ id }) => id}
      empty={<Empty title={isFiltered ? "No failed delivery matches" : "No failed deliveries"} />}
      columns={[
        { header: "Event", cell: ({ eventType }) => <code>{eventType}</code> },
        { header: "Channel", cell: ({ channel }) => CHANNEL_LABELS[channel] },
        {
          header: "Reason",
          cell: ({ outcomeReason, lastError }) => (
            <>
              {REASONS[outcomeReason ?? ""]?.label}
              {lastError && <code className={styles.error}>{lastError.slice(0, 80)}</code>}
            </>
          ),
        },
        { header: "Attempts", cell: ({ attempts }) => attempts },
        { header: "Failed", cell: ({ settledAt }) => settledAt && <Time at={settledAt} /> },
        {
          header: "Action",
          align: "end",
          cell: (row) => (
            <Button size="small" aria-label={`Requeue ${row.id}`} onClick={() => onChoose(row)}>
              Requeue
            </Button>
          ),
        },
      ]}
    />
  );
}
