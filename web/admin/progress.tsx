import { useQuery } from "@tanstack/react-query";
import { SECOND } from "../../src/platform/clock.ts";
import { duration, figure, shortAddress, tokenAmount } from "../../src/platform/words.ts";
import { type Answer, answer, api } from "../api/client.ts";
import { config } from "../app/config.ts";
import { Card } from "../ui/card.tsx";
import { Facts } from "../ui/facts.tsx";
import { Badge, Loaded } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import styles from "./admin.module.css";
import { CheckBadge } from "./checks.tsx";
import { watched } from "./operator.ts";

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
        {({ lagSeconds, cursorLedger, lastSuccessfulPollAt: polledAt, gaps, undecodedEvents }) => (
          <Facts
            layout="down"
            of={{
              "Behind by": lagSeconds === null ? "Unknown" : duration(lagSeconds * SECOND),
              "Read to ledger": cursorLedger,
              "Last poll": polledAt ? <Time at={polledAt} /> : "Never",
              Gaps: gaps.length,
              "Undecoded events": figure(undecodedEvents),
            }}
          />
        )}
      </Loaded>
    </Card>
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
