import { z } from "zod";
import { rawAmount } from "../../platform/http/fields.ts";
import { shortAddress } from "../../platform/words.ts";
import type { ReceivedWebhook } from "../inbox.ts";
import { counted, quoted, verdict } from "../terminal.ts";
import { type RecordedTip, type Recording, UNREADABLE_TIP } from "./recording.ts";
import type { Outcome, Totals } from "./replay.ts";

const tipBody = z.object({ jarId: z.string(), from: z.string(), amountRaw: rawAmount });

/** Holds what the product did against what the files say. No problems means that they agree. */
export function report(
  recording: Recording,
  outcome: Outcome,
): { text: string; problems: string[] } {
  const { events, contractId, tips, others } = recording;
  const tipLines = tips.map((tip) => {
    const { amount, from, jarId, message } = tip;
    const line = `${amount} from ${shortAddress(from)} to ${quoted(jarId)}: ${quoted(message)}`;
    const webhook = outcome.webhooks.get(tip.id);
    return `${line} → ${webhook ? `webhook, ${verdict(webhook)}` : "no webhook"}`;
  });
  const totalLines = [...outcome.totals].map(
    ([jarId, totals]) => `${quoted(jarId)}: ${sumOf(totals)}`,
  );
  const otherLines = [...tally(others)].map(([name, count]) => `${count} × ${name}`);

  const text = [
    `Replayed ${counted(events.length, "event")}, with ${counted(tips.length, "tip")} to the contract ${contractId}.`,
    ...section("Tips, in base units", tipLines),
    ...section("Totals, from /analytics/totals", totalLines),
    ...section("Other events", otherLines),
    ...section("Notes", notesOn(recording, outcome)),
  ];
  return { text: text.join("\n"), problems: problemsOf(recording, outcome) };
}

function notesOn({ tips, ownership }: Recording, { renamed }: Outcome): string[] {
  const notes = renamed.map(
    (jarId) =>
      `Nobody can claim ${quoted(jarId)}: it is no valid slug. Its creator got there by renaming ` +
      "a claimed jar on chain. Without that, its tips are kept, but have no owner and no webhook.",
  );
  if (tips.length > 0 && ownership.size > 0) {
    notes.push(
      "Recorded owners cannot sign in here, so sandbox creators got the tips. Events that create, " +
        "transfer, rename or delete a jar were played after the totals were read.",
    );
  }
  return notes;
}

function problemsOf({ tips, token, others }: Recording, outcome: Outcome): string[] {
  const { totals, webhooks, undecodable } = outcome;
  const problems: string[] = [];

  const expected = new Map<string, Totals>();
  for (const tip of tips) {
    if (tip.token !== undefined && tip.token !== token) {
      problems.push(`Tip ${tip.id} is in ${tip.token}; totals count only the first tip's token.`);
      continue;
    }
    const { totalTips = 0, totalAmountRaw = 0n } = expected.get(tip.jarId) ?? {};
    expected.set(tip.jarId, {
      totalTips: totalTips + 1,
      totalAmountRaw: totalAmountRaw + tip.amount,
    });
    const fault = webhookFault(tip, webhooks.get(tip.id));
    if (fault) problems.push(`The webhook of tip ${tip.id} ${fault}.`);
  }

  for (const [jarId, booked] of totals) {
    const inFiles = sumOf(expected.get(jarId) ?? { totalTips: 0, totalAmountRaw: 0n });
    if (sumOf(booked) !== inFiles) {
      problems.push(
        `${quoted(jarId)} has ${sumOf(booked)} in its totals, but ${inFiles} in the files.`,
      );
    }
  }

  const unreadable = Math.max(undecodable, tally(others).get(UNREADABLE_TIP) ?? 0);
  if (unreadable > 0) problems.push(`${counted(unreadable, "event")} could not be decoded.`);
  return problems;
}

function webhookFault(tip: RecordedTip, webhook: ReceivedWebhook | undefined): string | undefined {
  if (!webhook) return "did not arrive";
  if (!webhook.verified) return `has a ${verdict(webhook)}`;
  const told = tipBody.safeParse(webhook.body).data;
  const agrees =
    told?.jarId === tip.jarId && told.from === tip.from && told.amountRaw === tip.amount;
  return agrees ? undefined : "names another jar, sender or amount";
}

function sumOf({ totalTips, totalAmountRaw }: Totals): string {
  return `${counted(totalTips, "tip")} worth ${totalAmountRaw}`;
}

function section(heading: string, lines: string[]): string[] {
  return lines.length > 0 ? [`\n${heading}`, ...lines.map((line) => `  ${line}`)] : [];
}

function tally(names: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}
