import { useInfiniteQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../api/client.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { CHANNEL_LABELS } from "../ui/channels.ts";
import { Select } from "../ui/field.tsx";
import { Empty, Loaded, Notice } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import styles from "./admin.module.css";
import { asOperator, watched } from "./operator.ts";
import { type Choice, type Delivery, RequeueDialog } from "./requeue-dialog.tsx";
import { deliveries, type Filters, REASONS } from "./wording.ts";

const FILTERS: [name: keyof Filters, label: string, options: [string, string][]][] = [
  ["reason", "Reason", Object.entries(REASONS).map(([reason, { label }]) => [reason, label])],
  ["channel", "Channel", Object.entries(CHANNEL_LABELS)],
  [
    "product",
    "Product",
    Object.entries({ tips: "Tips", billing: "Billing", invoices: "Invoices" }),
  ],
];

export function Failures() {
  const [filters, setFilters] = useState<Filters>({});
  const [choice, setChoice] = useState<Choice>();
  const [requeued, setRequeued] = useState<number>();
  const failed = useInfiniteQuery({
    ...watched,
    queryKey: ["admin", "failed", filters],
    queryFn: ({ pageParam: cursor }) => {
      const query = { status: "failed", ...filters, limit: 25, cursor };
      return asOperator((headers) =>
        api.GET("/api/admin/deliveries", { headers, params: { query } }),
      );
    },
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ nextCursor }) => nextCursor,
    select: ({ pages }) => pages.flatMap((page) => page.deliveries),
  });
  const isFiltered = Object.values(filters).some(Boolean);
  const bulk = (
    <Button disabled={!failed.data?.length} onClick={() => setChoice({ filters })}>
      {isFiltered ? "Requeue all that match" : "Requeue all"}
    </Button>
  );

  return (
    <Card title="Failed deliveries" actions={bulk}>
      <div className={`grid ${styles.totals}`}>
        {FILTERS.map(([name, label, options]) => (
          <Select
            key={name}
            label={label}
            value={filters[name] ?? ""}
            onChange={({ target }) => setFilters({ ...filters, [name]: target.value || undefined })}
          >
            <option value="">Any</option>
            {options.map(([value, text]) => (
              <option key={value} value={value}>
                {text}
              </option>
            ))}
          </Select>
        ))}
      </div>
      {requeued !== undefined && <Notice tone="good">Requeued {deliveries(requeued)}.</Notice>}
      <Loaded query={failed}>
        {(rows) => (
          <FailureTable
            rows={rows}
            isFiltered={isFiltered}
            onChoose={(one) => setChoice({ one })}
          />
        )}
      </Loaded>
      {failed.hasNextPage && (
        <Button busy={failed.isFetchingNextPage} onClick={() => void failed.fetchNextPage()}>
          Show older
        </Button>
      )}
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
