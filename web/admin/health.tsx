import { useQuery } from "@tanstack/react-query";
import { formatAmount } from "../../src/platform/amount.ts";
import { figure, shortAddress } from "../../src/platform/words.ts";
import { type Answer, answer, api } from "../api/client.ts";
import { config } from "../app/config.ts";
import { Time } from "../ui/time.tsx";
import styles from "./admin.module.css";
import { HealthCard, type Verdict } from "./health-card.tsx";
import { watched } from "./operator.ts";

type Indexer = Answer<"/api/v1/health/indexer">;
type Collector = Answer<"/api/v1/health/collector">;

const MOST_LEDGERS_BEHIND = 100;
const LONGEST_SILENCE_MS = 120_000;

const COLLECTOR_STATUS: Record<Collector["status"], Verdict["status"]> = {
  ok: ["Collecting", "good"],
  failing: ["Failing", "bad"],
  stalled: ["Stalled", "bad"],
  off: ["Off", "neutral"],
};

const COLLECTOR_PROBLEMS = {
  unfunded: "Its account has too little XLM.",
  fee_budget_spent: "It has spent COLLECT_DAILY_FEE_BUDGET, and resumes as the day's fees fall.",
  rpc_unavailable: "Stellar RPC does not answer. The log has the reason.",
  transaction_rejected: "The node refused its transaction. It signs a new one after a minute.",
  internal_error: "It failed. The log has the reason.",
};

export function Health() {
  const { tips, invoices } = config.products;
  return (
    <div className={`grid ${styles.health}`}>
      {tips && <IndexerCard title="Tips indexer" path="/api/v1/health/indexer" />}
      {invoices && <IndexerCard title="Invoices indexer" path="/api/invoices/health/indexer" />}
      {tips && <CollectorCard />}
    </div>
  );
}

function IndexerCard(props: { title: string; path: `/api/${"v1" | "invoices"}/health/indexer` }) {
  const { title, path } = props;
  const queryFn = () => answer<Indexer>(api.GET(path));
  const query = useQuery({ ...watched, queryKey: ["admin", path], queryFn });
  return <HealthCard title={title} query={query} judge={judgeIndexer} />;
}

function CollectorCard() {
  const queryFn = () => answer(api.GET("/api/v1/health/collector"));
  const query = useQuery({ ...watched, queryKey: ["admin", "collector"], queryFn });
  return <HealthCard title="Collector" query={query} judge={judgeCollector} />;
}

function indexerStatus(indexer: Indexer): Verdict["status"] {
  const { lastError, lastSuccessfulPollAt: polledAt, gap, gaps, ts } = indexer;
  if (lastError) return ["Failing", "bad"];
  if (!polledAt) return ["Not started", "warning"];
  if (Date.parse(ts) - Date.parse(polledAt) > LONGEST_SILENCE_MS) return ["Stalled", "bad"];
  if (gap === null || gap > MOST_LEDGERS_BEHIND) return ["Behind", "warning"];
  return gaps.length > 0 ? ["Missed ledgers", "warning"] : ["Up to date", "good"];
}

function judgeIndexer(indexer: Indexer): Verdict {
  const { cursorLedger, gap, gaps, lastSuccessfulPollAt, lastError, undecodedEvents } = indexer;
  const missed = gaps.map(
    ({ fromLedger, toLedger }) =>
      `Ledgers ${fromLedger} to ${toLedger} left RPC's history unread. Reindex from a node that has them.`,
  );
  return {
    status: indexerStatus(indexer),
    facts: {
      "Ledgers behind": gap === null ? "Unknown" : figure(gap),
      "Read to ledger": cursorLedger,
      "Last poll": lastSuccessfulPollAt ? <Time at={lastSuccessfulPollAt} /> : "Never",
      Gaps: gaps.length,
      "Undecoded events": figure(undecodedEvents),
    },
    problems: lastError ? [lastError, ...missed] : missed,
  };
}

function judgeCollector(collector: Collector): Verdict {
  const { status, problem, address, balanceRaw, feesLastDayRaw, backlog, held } = collector;
  const xlm = (stroops: string) => `${formatAmount(BigInt(stroops), 7)} XLM`;
  return {
    status: COLLECTOR_STATUS[status],
    facts: {
      "Charges due": figure(backlog),
      "Put off": figure(Object.values(held).reduce((sum, count) => sum + count, 0)),
      ...(address && { Account: <span title={address}>{shortAddress(address)}</span> }),
      ...(balanceRaw && { Balance: xlm(balanceRaw), "Fees in 24 hours": xlm(feesLastDayRaw) }),
    },
    problems: [
      ...(problem ? [COLLECTOR_PROBLEMS[problem]] : []),
      ...(status === "off" && backlog > 0 ? ["Set COLLECTOR_SECRET_KEY to collect them."] : []),
      ...Object.entries(held).map(([reason, count]) => `${count} put off by ${reason}.`),
    ],
  };
}
