import { DAY, later, SECOND, unixSeconds } from "../platform/clock.ts";
import { anybody } from "./cast.ts";
import { invoiceToken } from "./chain/invoice-token.ts";
import type { Network } from "./stage.ts";

export const STORIES = ["paid", "late", "disputed"] as const;

export type Story = (typeof STORIES)[number];

const USDC = 10_000_000n;
const SHORT_TERM = 3 * SECOND;
/** Time for the overdue reminder to go out before the default. */
const GRACE = 3 * SECOND;

/** Yields what each step did on chain, and nothing for a step that only lets time pass. */
export function* stepsOf(
  story: Story,
  { chain, invoices, freelancer }: Required<Network> & { freelancer: string },
): Generator<string | undefined> {
  const [payer, funder] = [anybody(), anybody()];
  const token = invoiceToken();
  chain.deploy(token);
  function submit(usdc: bigint, dueIn: number): number {
    const dueDate = unixSeconds(later(chain.clock(), dueIn));
    const parties = { freelancer, payer, token: token.contractId };
    return invoices.submit({ ...parties, amount: usdc * USDC, dueDate, discountRate: 300 });
  }

  if (story === "paid") {
    const id = submit(1000n, 30 * DAY);
    yield `#${id} is submitted, for 1,000 USDC`;
    invoices.fund(id, funder, 400n * USDC);
    yield `#${id} gets its first 400 USDC, which tells nobody`;
    invoices.fund(id, anybody());
    yield `#${id} gets the rest, from a second funder`;
    invoices.pay(id);
    yield `#${id} is paid`;
  } else if (story === "late") {
    const claimAt = later(chain.clock(), SHORT_TERM + GRACE);
    const id = submit(250n, SHORT_TERM);
    invoices.fund(id, funder);
    yield `#${id} is submitted and funded, and is due in ${SHORT_TERM / SECOND} seconds`;
    while (chain.clock() < claimAt) yield undefined;
    invoices.claimDefault(id, funder);
    yield `#${id} was not paid, so its funder claims default`;
  } else {
    const id = submit(80n, 30 * DAY);
    yield `#${id} is submitted, for 80 USDC`;
    invoices.dispute(id);
    yield `#${id} is disputed by its payer`;
    invoices.resolveDispute(id, { upheld: true });
    yield `#${id} is cancelled by the ruling, which tells nobody`;
  }
}
