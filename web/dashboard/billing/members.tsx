import { queryOptions, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { figure, roundedMoney } from "../../../src/platform/words.ts";
import { answer, api } from "../../api/client.ts";
import { Button } from "../../ui/button.tsx";
import { Card, Stat } from "../../ui/card.tsx";
import { Select } from "../../ui/field.tsx";
import { PAGE_SIZE, Paged } from "../../ui/paged.tsx";
import { Empty, Loaded, Notice } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import styles from "../dashboard.module.css";
import { Section } from "../section.tsx";
import { Wallet } from "../wallet.tsx";
import { MandateDialog } from "./mandate.tsx";
import { type Mandate, price, Status, STATUSES } from "./terms.tsx";

/** Billing events reach no socket. */
const POLL_INTERVAL_MS = 15_000;
const FILTERS = [
  { value: undefined, label: "All" },
  ...(["active", "pending", "completed", "revoked", "expired"] as const).map((value) => ({
    value,
    label: STATUSES[value][0],
  })),
];

export const membersQuery = queryOptions({
  queryKey: ["billing", "members"],
  queryFn: () => answer(api.GET("/v1/analytics/members")),
  refetchInterval: POLL_INTERVAL_MS,
});

export function Members({ own }: { own: string }) {
  const [status, setStatus] = useState<Mandate["status"]>();
  const [openId, setOpenId] = useState<string>();
  const load = (cursor?: string) =>
    answer(api.GET("/v1/mandates", { params: { query: { status, cursor, limit: PAGE_SIZE } } }));
  const columns: Column<Mandate>[] = [
    { header: "Price", cell: (mandate) => <strong>{price(mandate)}</strong> },
    { header: "Status", cell: (mandate) => <Status of={mandate} /> },
    { header: "Payer", cell: ({ payer }) => (payer ? <Wallet address={payer} /> : "–") },
    {
      header: "For",
      cell: ({ description, periodLedgers }) =>
        description ?? (periodLedgers === null ? "Order" : "Membership"),
    },
    { header: "Opened", cell: ({ createdAt }) => <Time at={createdAt} /> },
    {
      header: "Details",
      align: "end",
      cell: ({ id }) => (
        <Button size="small" onClick={() => setOpenId(id)}>
          View
        </Button>
      ),
    },
  ];
  const empty = (
    <Empty title={status ? "None with this status" : "No members or orders yet"}>
      Supporters join from your page, and your shop opens orders with an API key.
    </Empty>
  );
  return (
    <Section title="Members and orders">
      <CollectorNotice />
      <Loaded query={useQuery(membersQuery)}>
        {({ activeMembers, monthlyAmountRaw }) => (
          <div className={styles.stats}>
            <Stat label="Active members" value={figure(activeMembers)} />
            <Stat
              label="Monthly recurring"
              value={roundedMoney(monthlyAmountRaw)}
              note="Every 30 days"
            />
          </div>
        )}
      </Loaded>
      <Card>
        <div className="row">
          <Select label="Status" options={FILTERS} value={status} onChange={setStatus} />
        </div>
        <Paged
          queryKey={["billing", "mandates", status]}
          load={load}
          refetchInterval={POLL_INTERVAL_MS}
        >
          {(rows) => (
            <Table
              label="Members and orders"
              rowKey={({ id }) => id}
              {...{ columns, rows, empty }}
            />
          )}
        </Paged>
      </Card>
      {openId && <MandateDialog id={openId} own={own} onClose={() => setOpenId(undefined)} />}
    </Section>
  );
}

function CollectorNotice() {
  const { data } = useQuery({
    queryKey: ["public", "collector"],
    queryFn: () => answer(api.GET("/api/v1/health/collector")),
    refetchInterval: POLL_INTERVAL_MS,
  });
  if (!data || data.status === "ok") return null;
  return (
    <Notice tone="warning">
      {data.status === "off"
        ? "This server collects no recurring charges, so your page offers no monthly tip. Its operator can turn that on."
        : "This server is not collecting recurring charges just now. They wait, and no membership ends because of it. Tell its operator if this lasts."}
    </Notice>
  );
}
