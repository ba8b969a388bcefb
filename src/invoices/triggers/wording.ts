import type { TokenInfo } from "../../chain/contracts/token-info.ts";
import { SECOND } from "../../platform/clock.ts";
import { readableTime, tokenAmount } from "../../platform/words.ts";
import type { Invoice } from "../state/invoice.ts";
import type { Actor, Trigger } from "./payload.ts";

/** Such as `2.50 USDC`. Without the token's decimals, any point would be a guess. */
function inToken(amount: bigint, token: TokenInfo | null): string {
  if (!token) return `${String(amount)} base units`;
  return tokenAmount(amount, token.symbol, token.decimals);
}

/** ILN's, which receivers match on. `warningHours` is the setting, not the time that is left. */
export function subjectOf(trigger: Trigger, actor: Actor, id: number, warningHours = 0): string {
  const news = {
    invoice_submitted: "submitted",
    invoice_funded: actor === "payer" ? "funding reminder" : "funded",
    invoice_paid: actor === "lp" ? "has been paid" : "paid",
    invoice_defaulted: "defaulted",
    invoice_disputed: "disputed",
    invoice_due_soon: `due in ${warningHours} hours`,
    invoice_overdue: "overdue",
  };
  return `Invoice #${id} ${news[trigger]}`;
}

/** What each of the parties reads. */
export function messagesOf(
  trigger: Trigger,
  invoice: Invoice,
  token: TokenInfo | null,
): Record<Actor, string> {
  const it = `#${invoice.id} for ${inToken(invoice.amount, token)}`;
  const to = (news: string, askOfPayer = ""): Record<Actor, string> => ({
    freelancer: `Your invoice ${it} ${news}.`,
    payer: `Invoice ${it}, addressed to you, ${news}.${askOfPayer}`,
    lp: `Invoice ${it}, which you funded, ${news}.`,
  });
  const due = (): string => readableTime(new Date(invoice.dueDate * SECOND));
  const pleasePay = (): string =>
    ` Please pay ${inToken(invoice.amount - invoice.amountPaid, token)}`;

  switch (trigger) {
    case "invoice_submitted":
      return to(`has been submitted, and is due on ${due()}`);
    case "invoice_funded":
      return to(`is fully funded, and is due on ${due()}`, " Please pay it by then.");
    case "invoice_paid":
      return to("has been paid in full");
    case "invoice_defaulted":
      return to(`was due on ${due()}, and has been declared in default`);
    case "invoice_disputed":
      return to("is in dispute, and on hold until that is resolved");
    case "invoice_due_soon":
      return to(`is due on ${due()}`, `${pleasePay()} by then.`);
    case "invoice_overdue":
      return to(`has been overdue since ${due()}`, `${pleasePay()} now.`);
  }
}
