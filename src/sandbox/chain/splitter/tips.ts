import type { EmittedEvent } from "../contract.ts";
import { emittedBy } from "../sc-values.ts";
import { Counter } from "../storage.ts";
import { transferEvent } from "../token-events.ts";
import type { Deployment } from "./deployment.ts";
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
  /** Recipients who cannot receive the token, so that their shares go to escrow. */
  held?: string[];
}

/** Takes one share or fee from the tipper's balance, and throws if the token refuses. */
type Debit = (to: string, amount: bigint) => void;

export class Tips {
  readonly count: Counter;
  readonly #deployment: Deployment;
  readonly #jars: Jars;

  constructor(deployment: Deployment, jars: Jars) {
    const { chain, contractId } = deployment;
    this.count = new Counter({ storage: chain.storage, contractId, name: "TipCount" });
    this.#deployment = deployment;
    this.#jars = jars;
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
    return this.announce(from, [{ ...tip, held: [...holdings.withoutTrustline] }], debit);
  }

  /** Nothing changes until every tip has passed, so a refusal leaves no gap in `seq`. */
  announce(from: string, tips: Tip[], debit?: Debit): EmittedEvent[] {
    const before = this.count.value;
    const events = tips.flatMap((tip, index) =>
      this.#eventsOf(this.#settle(from, tip, before + BigInt(index + 1)), debit),
    );
    this.count.add(BigInt(tips.length));
    return events;
  }

  #settle(from: string, tip: Tip, seq: bigint): layouts.PaidTip {
    const { generation, fee } = this.#deployment;
    const ownToken = this.#deployment.token.contractId;
    const { jarId, amount, message = "", token = ownToken, held = [] } = tip;
    if (token !== ownToken) requireFeature(generation, "v2", "tip_in_token");
    checkAmount(generation, amount);
    checkMessage(generation, message);
    const { splits } = this.#jars.get(jarId);
    const division = divide(generation, { from, amount, splits, fee, cannotReceive: held });
    return { jarId, from, token, amount, message, seq, ...division };
  }

  #eventsOf(tip: layouts.PaidTip, debit?: Debit): EmittedEvent[] {
    const { contractId, generation, token, fee } = this.#deployment;
    const transfers = [{ to: fee.payee, moved: tip.fee, held: false }, ...tip.shares]
      .filter(({ moved }) => moved > 0n)
      .map(({ to, moved, held }) => {
        const receiver = held ? contractId : to;
        debit?.(receiver, moved);
        return emittedBy(tip.token, transferEvent(tip.from, receiver, token.asset, moved));
      });
    return [...transfers, emittedBy(contractId, layouts.tipPaid(generation, tip))];
  }
}
