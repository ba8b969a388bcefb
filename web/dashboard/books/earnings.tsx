import { useQuery } from "@tanstack/react-query";
import { money, percent } from "../../../src/platform/words.ts";
import { type Answer, answer, api } from "../../api/client.ts";
import type { Me } from "../../api/me.ts";
import { ButtonLink } from "../../ui/button.tsx";
import { Card } from "../../ui/card.tsx";
import { Facts } from "../../ui/facts.tsx";
import { byOffset, PAGE_SIZE, Paged } from "../../ui/paged.tsx";
import { Badge, Empty, Loaded, Notice } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { Section } from "../section.tsx";
import { Wallet } from "../wallet.tsx";
import { earned, earningsQuery, inToken, readEarnings } from "./earned.ts";
import { HeldShares } from "./held.tsx";

type Jar = Answer<"/api/v1/analytics/earnings">["jars"][number];
type Collaborator = Answer<"/api/v1/analytics/collaborators">["collaborators"][number];

/** A withdrawal names no jar, so this stays the same after one. */
const ESCROW = "Of that, held at first";

/** Few jars ever hold anything back, and a column of zeros only raises the question. */
function withoutIdleEscrow<Row extends { heldRaw: string }>(columns: Column<Row>[], rows: Row[]) {
  const isUsed = rows.some(({ heldRaw }) => heldRaw !== "0");
  return columns.filter(({ header }) => isUsed || header !== ESCROW);
}

const JAR_COLUMNS: Column<Jar>[] = [
  { header: "Jar", cell: ({ jarId }) => jarId },
  {
    header: "Earned",
    align: "end",
    cell: (jar) => <strong>{inToken(earned(jar), jar.token)}</strong>,
  },
  { header: ESCROW, align: "end", cell: ({ heldRaw, token }) => inToken(heldRaw, token) },
];

async function loadJars(cursor?: string) {
  const { jars } = await readEarnings({ limit: PAGE_SIZE, offset: Number(cursor ?? 0) });
  return byOffset(jars, cursor);
}

export function Earnings({ me }: { me: Me }) {
  return (
    <Section title="Earnings" lead="Each tip is split as it is paid, straight to each wallet.">
      <HeldShares wallet={me.walletAddress} />
      <OwnEarnings />
      {me.claimedAt && <Collaborators own={me.walletAddress} />}
    </Section>
  );
}

function OwnEarnings() {
  const { data } = useQuery(earningsQuery);
  return (
    <Card
      title="Your shares"
      lead={data && `${money(earned(data))} from all the jars that you have a share in.`}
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
    { header: "Earned", align: "end", cell: (row) => <strong>{money(earned(row))}</strong> },
    { header: ESCROW, align: "end", cell: ({ heldRaw }) => money(heldRaw) },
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
                  "Not attributed": rest > 0n && money(rest),
                }}
              />
              {collaborators.some((row) => row.to !== own && row.heldRaw !== "0") && (
                <Notice>
                  The contract holds a share when its wallet has no USDC trustline. Collaborators
                  can sign in here to add one and withdraw.
                </Notice>
              )}
              {basis.mode !== "as-paid" && totalAmountRaw !== "0" && <Notice>{basis.note}</Notice>}
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}
