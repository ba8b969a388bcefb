import ms from "ms";
import type { Call } from "../../app/admin/running-server.ts";
import { readSettings } from "../../app/settings.ts";
import * as shapes from "../../delivery/admin/shapes.ts";
import { STATUSES } from "../../delivery/journal/status.ts";
import type { Environment } from "../../platform/config/settings.ts";
import { OperatorError } from "../../platform/operator-error.ts";
import { count } from "../../platform/words.ts";
import { callAdmin, Refusal } from "../admin/client.ts";
import { print, table, type Output } from "../terminal/output.ts";

// The exit codes are ILN's. Bad usage is 1.
const NOTHING_TO_REQUEUE = 2;
const SOME_HAVE_FAILED = 3;

const MOST_IDS_SHOWN = 5;

export async function summary(environment: Environment, output: Output): Promise<number> {
  const call: Call = { method: "GET", path: "/deliveries/summary" };
  const answer = await callAdmin(readSettings(environment), call, shapes.summaryShape);
  const { estimated, failedByReason, oldestPendingAgeMs, maxPendingAttempts } = answer;
  print(
    output,
    answer,
    table([
      ...STATUSES.map((status) => [
        status,
        estimated.includes(status) ? `about ${answer[status]}` : answer[status],
      ]),
      ...Object.entries(failedByReason).map(([reason, failed]) => [`  ${reason}`, failed]),
      ["oldest pending", oldestPendingAgeMs === null ? null : ms(oldestPendingAgeMs)],
      ["most attempts, pending", maxPendingAttempts],
    ]),
  );
  return answer.failed > 0 ? SOME_HAVE_FAILED : 0;
}

export async function list(environment: Environment, { json, ...query }: Output): Promise<void> {
  const call: Call = { method: "GET", path: "/deliveries", query };
  const answer = await callAdmin(readSettings(environment), call, shapes.deliveriesShape);
  const rows = answer.deliveries.map((delivery) => [
    delivery.id,
    delivery.settledAt ?? delivery.queuedAt,
    delivery.product,
    delivery.channel,
    delivery.eventType,
    delivery.recipientName ?? delivery.recipient,
    delivery.attempts,
    delivery.outcomeReason ?? delivery.waitReason,
    delivery.lastError,
  ]);
  const head = [
    "ID",
    "TIME",
    "PRODUCT",
    "CHANNEL",
    "EVENT",
    "FOR",
    "ATTEMPTS",
    "REASON",
    "LAST ERROR",
  ];
  print({ json }, answer, [...table([head, ...rows]), ...more(answer)]);
}

export async function requeue(
  environment: Environment,
  id: string | undefined,
  { json, operator, ...filters }: Output & { operator: string },
): Promise<number> {
  if ((id === undefined) === (Object.keys(filters).length === 0)) {
    throw new OperatorError(
      "Give either the id of a delivery, or any of --reason, --channel, --product, --since, --search, --all.",
    );
  }
  const path = `/deliveries${id === undefined ? "" : `/${encodeURIComponent(id)}`}/requeue`;
  const call: Call = { method: "POST", path, body: { operator, ...filters } };
  const { requeued } = await callAdmin(readSettings(environment), call, shapes.requeuedShape).catch(
    (error: unknown) => {
      if (error instanceof Refusal && error.code === "DELIVERY_NOT_FOUND") return { requeued: 0 };
      throw error;
    },
  );
  const outcome = `Requeued ${count(requeued, "delivery", "deliveries")}.`;
  print({ json }, { requeued }, [requeued > 0 ? outcome : "No failed delivery matches."]);
  return requeued > 0 ? 0 : NOTHING_TO_REQUEUE;
}

export async function audit(environment: Environment, { json, ...query }: Output): Promise<void> {
  const call: Call = { method: "GET", path: "/requeues", query };
  const answer = await callAdmin(readSettings(environment), call, shapes.requeuesShape);
  const rows = answer.requeues.map(({ requeuedAt, role, name, deliveryIds: ids, outcomes }) => {
    const shown =
      ids.slice(0, MOST_IDS_SHOWN).join(" ") + (ids.length > MOST_IDS_SHOWN ? " …" : "");
    return [requeuedAt, role, name, ids.length, shown, outcomes.delivered, outcomes.failed];
  });
  const head = ["TIME", "ROLE", "NAME", "COUNT", "DELIVERIES", "DELIVERED", "FAILED"];
  print({ json }, answer, [...table([head, ...rows]), ...more(answer)]);
}

function more({ nextCursor }: { nextCursor: string | null }): string[] {
  return nextCursor === null ? [] : [`There are more: add --cursor ${nextCursor}`];
}
