import { z } from "zod";
import { later, SECOND } from "../platform/clock.ts";
import { type CheckParts, LEVELS, worst } from "../platform/health/check.ts";
import { shared } from "../platform/health/routes.ts";
import { timestamp } from "../platform/http/fields.ts";
import type { Server } from "../platform/http/server.ts";
import { judgeIndexer } from "./monitoring.ts";
import { LEASE } from "./lease.ts";
import { ledgerRange, type Rpc } from "./rpc.ts";
import { lagInTime, streamStatus, type StreamStatus } from "./status.ts";
import { acceptGaps } from "./stream.ts";

const PROBE_DEADLINE = SECOND;
const PROBE_EVERY = 5 * SECOND;

const gapShape = z.object({ fromLedger: z.int(), toLedger: z.int() });

const indexerHealth = z.object({
  level: z.enum(LEVELS).describe("That of this indexer's check."),
  problems: z.array(z.string()),
  lagSeconds: z.int().nullable().describe("The age of the last ledger that was read."),
  cursorLedger: z.int().describe("0 before the first page."),
  chainHead: z.discriminatedUnion("status", [
    z.object({ status: z.literal("known"), ledger: z.int() }),
    z.object({ status: z.literal("unknown") }),
  ]),
  gap: z
    .int()
    .nullable()
    .describe("Ledgers behind the head that RPC reports, which may itself be old."),
  lastSuccessfulPollAt: timestamp.nullable(),
  lastError: z.string().nullable(),
  gaps: z
    .array(gapShape.extend({ foundAt: timestamp }))
    .describe("Ledgers that left RPC's history before they were read."),
  undecodedEvents: z.int(),
  waitingEvents: z
    .int()
    .describe("Set aside because they could not be handled, and being retried."),
  ts: timestamp,
});

export function indexerHealthRoutes(
  server: Server,
  parts: CheckParts & { rpc: Rpc; stream: string },
): void {
  const { db, rpc, clock, stream } = parts;
  const probeHead = shared(() => askHead(rpc), clock, PROBE_EVERY);
  const schema = {
    summary: "Is the chain being followed?",
    tags: ["Health"],
    response: { 200: indexerHealth },
  };

  server.get("/health/indexer", { schema }, async () => {
    const status = await streamStatus(db, stream);
    const head = recentHead(status, clock()) ?? (await probeHead());
    const cursorLedger = status?.cursorLedger ?? 0;
    const findings = judgeIndexer(status, parts);
    return {
      level: worst(findings),
      problems: findings.filter(({ level }) => level !== "ok").map(({ text }) => text),
      lagSeconds: status ? Math.floor(lagInTime(status, clock()) / SECOND) : null,
      cursorLedger,
      chainHead:
        head === undefined
          ? { status: "unknown" as const }
          : { status: "known" as const, ledger: head },
      gap: head === undefined ? null : Math.max(0, head - cursorLedger),
      lastSuccessfulPollAt: status?.polledAt ?? null,
      lastError: status?.lastError ?? null,
      gaps: status?.gaps ?? [],
      undecodedEvents: status?.undecodedEvents ?? 0,
      waitingEvents: status?.waitingEvents ?? 0,
      ts: clock(),
    };
  });
}

/** Needs a scope that requires the operator. */
export function acceptGapsRoute(
  server: Server,
  { db, clock }: Omit<CheckParts, "settings">,
  streams: string[],
): void {
  const schema = {
    summary: "Give up on the ledgers that were missed, so that nothing waits for them",
    tags: ["Operator"],
    body: z.object({ stream: z.enum(streams) }),
    response: { 200: z.object({ accepted: z.array(gapShape) }) },
  };
  server.post("/gaps/accept", { schema }, async ({ body }) => ({
    accepted: await acceptGaps(db, body.stream, clock()),
  }));
}

/** The head that a working follower has just seen, which spares RPC a call. */
function recentHead(status: StreamStatus | undefined, now: Date): number | null {
  if (!status?.polledAt || status.lastError !== null) return null;
  return now < later(status.polledAt, LEASE) ? status.headLedger : null;
}

function askHead(rpc: Rpc): Promise<number | undefined> {
  return ledgerRange(rpc, AbortSignal.timeout(PROBE_DEADLINE)).then(
    ({ latestLedger }) => latestLedger,
    () => undefined,
  );
}
