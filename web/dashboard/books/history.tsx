import { useMutation } from "@tanstack/react-query";
import { type Answer, answer, api } from "../../api/client.ts";
import { money } from "../../money/amount.ts";
import { Button } from "../../ui/button.tsx";
import { Card } from "../../ui/card.tsx";
import { Badge, Empty, ErrorNotice } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { PAGE_SIZE, Paged } from "../../ui/paged.tsx";
import { refresh } from "../refresh.ts";
import { Section } from "../section.tsx";
import { Wallet } from "../wallet.tsx";

type Tip = Answer<"/api/v1/analytics/recent">["tips"][number];

const COLUMNS: Column<Tip>[] = [
  { header: "Amount", cell: ({ amount }) => <strong>{money(amount)}</strong> },
  { header: "From", cell: ({ fromAddress }) => <Wallet address={fromAddress} /> },
  {
    header: "Message",
    cell: ({ message, messageHidden }) => (
      <>
        {messageHidden && <Badge tone="warning">Hidden</Badge>} <bdi>{message || "–"}</bdi>
      </>
    ),
  },
  { header: "When", cell: ({ ledgerAt }) => <Time at={ledgerAt} /> },
  { header: "Public", align: "end", cell: (tip) => (tip.message ? <Hide tip={tip} /> : "–") },
];

async function loadTips(cursor?: string) {
  const params = { query: { limit: PAGE_SIZE, cursor } };
  const { tips, nextCursor } = await answer(api.GET("/api/v1/analytics/recent", { params }));
  return { data: tips, nextCursor };
}

async function exportTips(slug: string) {
  const file = await answer(api.GET("/api/v1/analytics/export", { parseAs: "blob" }));
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: `${slug}-tip-history.csv` }).click();
  URL.revokeObjectURL(href);
}

export function History({ slug, isLive }: { slug: string; isLive: boolean }) {
  const exporting = useMutation({ mutationFn: exportTips });
  return (
    <Section
      title="Tips"
      lead="A message that you hide leaves your page. You still see it here."
      actions={
        <>
          <LiveBadge isLive={isLive} />
          <Button busy={exporting.isPending} onClick={() => exporting.mutate(slug)}>
            Export CSV
          </Button>
        </>
      }
    >
      <ErrorNotice error={exporting.error} />
      <Card>
        <Paged queryKey={["books", "history"]} load={loadTips}>
          {(tips) => (
            <Table
              label="Tips"
              columns={COLUMNS}
              rows={tips}
              rowKey={({ id }) => id}
              empty={<NoTips />}
            />
          )}
        </Paged>
      </Card>
    </Section>
  );
}

function Hide({ tip: { id, messageHidden } }: { tip: Tip }) {
  const hiding = useMutation({
    mutationFn: (hidden: boolean) =>
      api.PATCH("/api/v1/creators/tips/{tipId}/message", {
        params: { path: { tipId: id } },
        body: { hidden },
      }),
    onSuccess: () => refresh("books", "public"),
  });
  return (
    <>
      <Button size="small" busy={hiding.isPending} onClick={() => hiding.mutate(!messageHidden)}>
        {messageHidden ? "Show" : "Hide"}
      </Button>
      <ErrorNotice error={hiding.error} />
    </>
  );
}

export function LiveBadge({ isLive }: { isLive: boolean }) {
  return isLive ? <Badge tone="good">Live</Badge> : <Badge>Connecting…</Badge>;
}

export function NoTips() {
  return <Empty title="No tips yet">Share your link. Each tip appears here as it arrives.</Empty>;
}
