import type { EmittedEvent } from "../contract.ts";
import { address, emittedBy } from "../sc-values.ts";
import { Table } from "../storage.ts";
import { transferEvent } from "../token-events.ts";
import type { Deployment } from "./deployment.ts";
import { refusal } from "./errors.ts";
import * as layouts from "./layouts.ts";

/** The shares that the contract holds for recipients who could not receive its own token. */
export class Escrow {
  readonly #deployment: Deployment;
  readonly #held: Table<string, bigint>;

  constructor(deployment: Deployment) {
    const { chain, contractId, generation, token } = deployment;
    const tokenPart = generation === "latest" ? [address(token.contractId)] : [];
    this.#deployment = deployment;
    this.#held = new Table({
      storage: chain.storage,
      contractId,
      name: "Held",
      keyParts: (recipient) => [address(recipient), ...tokenPart],
    });
  }

  heldFor(recipient: string, token = this.#deployment.token.contractId): bigint {
    return token === this.#deployment.token.contractId ? (this.#held.get(recipient) ?? 0n) : 0n;
  }

  hold(recipient: string, amount: bigint): void {
    this.#held.set(recipient, this.heldFor(recipient) + amount);
  }

  /** Pays all of it. The token refuses while the recipient still has no trustline. */
  withdraw(recipient: string, tokenId?: string): EmittedEvent[] {
    const { contractId, generation, token } = this.#deployment;
    const amount = this.heldFor(recipient, tokenId);
    if (amount === 0n) throw refusal("NothingHeld");
    this.#held.set(recipient, undefined);
    token.holdings.move(contractId, recipient, amount);
    const withdrawal = { recipient, amount, token: token.contractId };
    return [
      emittedBy(token.contractId, transferEvent(contractId, recipient, token.asset, amount)),
      emittedBy(contractId, layouts.heldWithdrawn(generation, withdrawal)),
    ];
  }
}
