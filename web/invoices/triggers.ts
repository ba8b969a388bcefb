import type { Tone } from "../ui/states.tsx";
import type { Alert } from "./queries.ts";

export type Trigger = Alert["trigger"];

/** In the order of an invoice's life. */
export const TRIGGER_LOOKS: Record<Trigger, { label: string; tone: Tone }> = {
  invoice_submitted: { label: "Submitted", tone: "neutral" },
  invoice_funded: { label: "Funded", tone: "good" },
  invoice_due_soon: { label: "Due soon", tone: "warning" },
  invoice_paid: { label: "Paid", tone: "good" },
  invoice_overdue: { label: "Overdue", tone: "bad" },
  invoice_disputed: { label: "Disputed", tone: "warning" },
  invoice_defaulted: { label: "Defaulted", tone: "bad" },
};

export const TRIGGERS = Object.keys(TRIGGER_LOOKS) as Trigger[];

export function inWords(triggers: string[]): string {
  const listed = TRIGGERS.filter((trigger) => triggers.includes(trigger));
  if (listed.length === TRIGGERS.length) return "Every alert";
  return listed.map((trigger) => TRIGGER_LOOKS[trigger].label).join(", ");
}
