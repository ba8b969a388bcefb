import { useQuery } from "@tanstack/react-query";
import { money, percent, shortAddress } from "../../../src/platform/words.ts";
import { type Answer, answer, api } from "../../api/client.ts";
import { config } from "../../app/config.ts";
import { ButtonLink } from "../../ui/button.tsx";
import { Card } from "../../ui/card.tsx";
import { Facts } from "../../ui/facts.tsx";
import { byOffset, PAGE_SIZE, Paged } from "../../ui/paged.tsx";
import { Badge, Empty, Loaded, Notice } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { Section } from "../section.tsx";
import { Wallet } from "../wallet.tsx";

type Jar = Answer<"/api/v1/analytics/earnings">["jars"][number];
type Collaborator = Answer<"/api/v1/analytics/collaborators">["collaborators"][number];

const inToken = (raw: string, token: string) =>
  token === config.tokenId ? money(raw) : `${raw} base units of ${shortAddress(token)}`;

const ESCROW = "In escrow";

/** Few jars ever hold anything back, and a column of zeros only raises the question. */
function withoutIdleEscrow<Row extends { heldRaw: string }>(columns: Column<Row>[], rows: Row[]) {
  const isUsed = rows.some(({ heldRaw }) => heldRaw !== "0");
  return columns.filter(({ header }) => isUsed || header !== ESCROW);
}

const JAR_COLUMNS: Column<Jar>[] = [
  { header: "Jar", cell: ({ jarId }) => jarId },
  { header: ESCROW, align: "end", cell: ({ heldRaw, token }) => inToken(heldRaw, token) },
  {
    header: "Earned",
    align: "end",
    cell: ({ totalEarnedRaw, token }) => <strong>{inToken(totalEarnedRaw, token)}</strong>,
  },
];

const earnings = (query: { limit: number; offset?: number }) =>
  answer(api.GET("/api/v1/analytics/earnings", { params: { query } }));

async function loadJars(cursor?: string) {
  const { jars } = await earnings({ limit: PAGE_SIZE, offset: Number(cursor ?? 0) });
  return byOffset(jars, cursor);
}

export function Earnings({ own }: { own: string }) {
  return (
    <Section title="Earnings" lead="Each tip is split as it is paid, straight to each wallet.">
      <OwnEarnings />
      <Collaborators own={own} />
    </Section>
  );
}

function OwnEarnings() {
  const { data } = useQuery({
    queryKey: ["books", "earned"],
    queryFn: () => earnings({ limit: 1 }),
  });
  return (
    <Card
      title="Paid to you"
      lead={data && `${money(data.totalEarnedRaw)} from all the jars that you have a share in.`}
    >
      <Paged queryKey={["books", "jars"]} load={loadJars}>
        {(jars) => (
          <Table
            label="Your earnings by jar"
            columns={withoutIdleEscrow(JAR_COLUMNS, jars)}
            rows={jars}
            rowKey={({ jarId, token }) => `${token} ${jarId}`}
            empty={<Empty title="Nothing yet">Your share of anyone’s jar shows here.</Empty>}
          />
        )}
      </Paged>
    </Card>
  );
}

function Collaborators({ own }: { own: string }) {
  const query = useQuery({
    queryKey: ["books", "collaborators"],
    queryFn: () => answer(api.GET("/api/v1/analytics/collaborators")),
  });
  const columns: Column<Collaborator>[] = [
    {
      header: "Wallet",
      cell: ({ to }) => (
        <>
          <Wallet address={to} /> {to === own && <Badge>You</Badge>}
        </>
      ),
    },
    { header: "Share today", align: "end", cell: ({ bps }) => (bps > 0 ? percent(bps) : "None") },
    { header: ESCROW, align: "end", cell: ({ heldRaw }) => money(heldRaw) },
    { header: "Earned", align: "end", cell: (row) => <strong>{money(row.totalEarnedRaw)}</strong> },
  ];
  const edit = (
    <ButtonLink href="/dashboard/settings/splits" size="small">
      Change splits
    </ButtonLink>
  );
  return (
    <Card title="Paid from your jar" actions={edit}>
      <Loaded query={query}>
        {({ collaborators, totalAmountRaw, unallocatedRaw, feesRaw, heldRaw, basis }) => {
          const rest = BigInt(unallocatedRaw) - BigInt(feesRaw) - BigInt(heldRaw);
          return (
            <>
              <Table
                label="Collaborators’ earnings"
                columns={withoutIdleEscrow(columns, collaborators)}
                rows={collaborators}
                rowKey={({ to }) => to}
                empty={<Empty title="No collaborators yet" />}
              />
              <Facts
                of={{
                  "All tips": money(totalAmountRaw),
                  "Contract fees": money(feesRaw),
                  "Sent to escrow": heldRaw !== "0" && money(heldRaw),
                  "Not attributed": rest > 0n && money(rest),
                }}
              />
              {basis.mode !== "as-paid" && totalAmountRaw !== "0" && <Notice>{basis.note}</Notice>}
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}
