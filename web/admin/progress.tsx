import { useQuery } from "@tanstack/react-query";
import { SECOND } from "../../src/platform/clock.ts";
import { duration, figure, shortAddress, tokenAmount } from "../../src/platform/words.ts";
import { type Answer, answer, api } from "../api/client.ts";
import { refresh } from "../api/queries.ts";
import { config } from "../app/config.ts";
import { Card } from "../ui/card.tsx";
import { ConfirmButton } from "../ui/confirm.tsx";
import { Facts } from "../ui/facts.tsx";
import { Badge, Loaded } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import styles from "./admin.module.css";
import { CheckBadge } from "./checks.tsx";
import { asOperator, watched } from "./operator.ts";

const INDEXERS = {
  tips: { title: "Tips indexer", path: "/api/v1/health/indexer" },
  invoices: { title: "Invoices indexer", path: "/api/invoices/health/indexer" },
} as const;

/** The figures behind the checks of the indexers and the collector. */
export function Progress() {
  const { tips, invoices } = config.products;
  return (
    <div className={`grid ${styles.health}`}>
      {tips && <IndexerCard stream="tips" />}
      {invoices && <IndexerCard stream="invoices" />}
      {tips && <CollectorCard />}
    </div>
  );
}

function IndexerCard({ stream }: { stream: keyof typeof INDEXERS }) {
  const { title, path } = INDEXERS[stream];
  const queryFn = () => answer<Answer<typeof path>>(api.GET(path));
  const query = useQuery({ ...watched, queryKey: ["admin", path], queryFn });
  return (
    <Card title={title} actions={<CheckBadge name={`${stream}_indexer`} whenOk="Up to date" />}>
      <Loaded query={query}>
        {({ lagSeconds, cursorLedger, lastSuccessfulPollAt: polledAt, gaps, ...aside }) => (
          <>
            <Facts
              layout="down"
              of={{
                "Behind by": lagSeconds === null ? "Unknown" : duration(lagSeconds * SECOND),
                "Read to ledger": cursorLedger,
                "Last poll": polledAt ? <Time at={polledAt} /> : "Never",
                Gaps: gaps.length,
                "Undecoded events": figure(aside.undecodedEvents),
                "Events set aside": figure(aside.waitingEvents),
              }}
            />
            {gaps.length > 0 && <AcceptGaps stream={stream} />}
          </>
        )}
      </Loaded>
    </Card>
  );
}

function AcceptGaps({ stream }: { stream: keyof typeof INDEXERS }) {
  async function accept() {
    await asOperator((headers) =>
      api.POST("/api/admin/gaps/accept", { headers, body: { stream } }),
    );
    await refresh("admin");
  }
  return (
    <ConfirmButton
      label="Accept the gaps"
      size="small"
      title="Give up on the missed ledgers?"
      action="Accept"
      onConfirm={accept}
    >
      <p>
        What happened in them stays out of the books, and orders that wait for them expire, even if
        they were paid. Do this only if no RPC node has those ledgers any more.
      </p>
    </ConfirmButton>
  );
}

function CollectorCard() {
  const queryFn = () => answer(api.GET("/api/v1/health/collector"));
  const query = useQuery({ ...watched, queryKey: ["admin", "collector"], queryFn });
  const isIdle = query.data?.status === "off" && query.data.backlog === 0;
  const badge = isIdle ? <Badge>Off</Badge> : <CheckBadge name="collector" whenOk="Collecting" />;
  return (
    <Card title="Collector" actions={badge}>
      <Loaded query={query}>
        {({ address, balanceRaw, feesLastDayRaw, backlog, held }) => (
          <Facts
            layout="down"
            of={{
              "Charges due": figure(backlog),
              "Put off": figure(Object.values(held).reduce((sum, count) => sum + count, 0)),
              Account: address && <span title={address}>{shortAddress(address)}</span>,
              Balance: balanceRaw && tokenAmount(balanceRaw, "XLM"),
              "Fees in 24 hours": balanceRaw && tokenAmount(feesLastDayRaw, "XLM"),
            }}
          />
        )}
      </Loaded>
    </Card>
  );
}
