import type { EmittedEvent } from "../contract.ts";
import { emittedBy } from "../sc-values.ts";
import { Counter } from "../storage.ts";
import { transferEvent } from "../token-events.ts";
import type { Deployment } from "./deployment.ts";
import type { Escrow } from "./escrow.ts";
import { requireFeature } from "./generation.ts";
import type { Jars } from "./jars.ts";
import * as layouts from "./layouts.ts";
import { checkAmount, checkMessage } from "./limits.ts";
import { divide } from "./shares.ts";

export interface Tip {
  jarId: string;
  amount: bigint;
  message?: string | Uint8Array;
  token?: string;
  /** Recipients who cannot receive the token, so that their shares go to escrow. By default, those with no trustline. */
  held?: string[];
}

/** Takes one share or fee from the tipper's balance, and throws if the token refuses. */
type Debit = (to: string, amount: bigint) => void;

export class Tips {
  readonly count: Counter;
  readonly #deployment: Deployment;
  readonly #jars: Jars;
  readonly #escrow: Escrow;

  constructor(deployment: Deployment, jars: Jars, escrow: Escrow) {
    const { chain, contractId } = deployment;
    this.count = new Counter({ storage: chain.storage, contractId, name: "TipCount" });
    this.#deployment = deployment;
    this.#jars = jars;
    this.#escrow = escrow;
  }

  /** Throws what the contract would throw for this tip, and pays nothing. */
  check(from: string, tip: Tip): void {
    this.#settle(from, tip, 0n);
  }

  /** Pays from the tipper's balance. With `spender`, it uses up that allowance as well. */
  pay(from: string, tip: Tip, spender?: string): EmittedEvent[] {
    const { holdings } = this.#deployment.token;
    const debit: Debit = (to, amount) => {
      if (spender) holdings.spendAllowance(from, spender, amount);
      holdings.move(from, to, amount);
    };
    return this.announce(from, [tip], debit);
  }

  /** Nothing changes until every tip has passed, so a refusal leaves no gap in `seq`. */
  announce(from: string, tips: Tip[], debit?: Debit): EmittedEvent[] {
    const before = this.count.value;
    const events = tips
      .map((tip, index) => this.#settle(from, tip, before + BigInt(index + 1)))
      .flatMap((tip) => this.#payOut(tip, debit));
    this.count.add(BigInt(tips.length));
    return events;
  }

  #settle(from: string, tip: Tip, seq: bigint): layouts.PaidTip {
    const { generation, fee } = this.#deployment;
    const { contractId: ownToken, holdings } = this.#deployment.token;
    const { jarId, amount, message = "", token = ownToken } = tip;
    const { held = token === ownToken ? [...holdings.withoutTrustline] : [] } = tip;
    if (token !== ownToken) requireFeature(generation, "v2", "tip_in_token");
    checkAmount(generation, amount);
    checkMessage(generation, message);
    const { splits } = this.#jars.get(jarId);
    const division = divide(generation, { from, amount, splits, fee, cannotReceive: held });
    return { jarId, from, token, amount, message, seq, ...division };
  }

  #payOut(tip: layouts.PaidTip, debit?: Debit): EmittedEvent[] {
    const { contractId, generation, token, fee } = this.#deployment;
    const transfers = [{ to: fee.payee, moved: tip.fee, held: false }, ...tip.shares]
      .filter(({ moved }) => moved > 0n)
      .map(({ to, moved, held }) => {
        const receiver = held ? contractId : to;
        debit?.(receiver, moved);
        if (held && tip.token === token.contractId) {
          this.#escrow.hold(to, moved);
          // What is held can be withdrawn, even if the tip itself took no funds.
          if (!debit) token.mint(contractId, moved);
        }
        return emittedBy(tip.token, transferEvent(tip.from, receiver, token.asset, moved));
      });
    return [...transfers, emittedBy(contractId, layouts.tipPaid(generation, tip))];
  }
}
