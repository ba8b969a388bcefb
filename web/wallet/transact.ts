import { type Account, Operation, scValToNative, Transaction } from "@stellar/stellar-sdk/base";
import { Api, assembleTransaction } from "@stellar/stellar-sdk/rpc";
import { money, shortAddress } from "../../src/platform/words.ts";
import { config } from "../app/config.ts";
import type { Call, Receipt } from "./contract.ts";
import { WalletError } from "./error.ts";
import { draft, node, operationOf, read, simulate, unreachable } from "./simulate.ts";
import { chainTime, LIFETIME_SECONDS, submit } from "./submit.ts";
import type { Wallet } from "./wallet.ts";

export async function transact(wallet: Wallet, call: Call): Promise<Receipt> {
  const { address } = wallet;
  if (call.as !== undefined && call.as !== address) {
    throw new WalletError("wallet", `This needs the account ${shortAddress(call.as)}. Connect it.`);
  }

  const begin = async () => {
    // The later of two clocks: a visitor's may be slow, and a quiet sandbox's last ledger old.
    const now = Math.max(await chainTime(), Math.floor(Date.now() / 1000));
    return draft(await accountOf(address), now + LIFETIME_SECONDS);
  };
  const signAndSubmit = async (transaction: Transaction, onSigned?: Call["onSigned"]) => {
    call.onStep?.("signing");
    const signed = await wallet.signTransaction(transaction.toXdr());
    onSigned?.(signed);
    call.onStep?.("confirming");
    return submit(new Transaction(signed, config.network.passphrase));
  };
  const operation = operationOf({ ...call, args: call.args(address) });

  let transaction = (await begin()).addOperation(operation).build();
  if (call.spends !== undefined) await checkBalance(address, call.spends);
  let simulation = await simulate(transaction);
  if (Api.isSimulationRestore(simulation)) {
    // Entries that nobody has touched for months are archived, and must be brought back first.
    const restore = (await begin())
      .setSorobanData(simulation.restorePreamble.transactionData.build())
      .addOperation(Operation.restoreFootprint({}));
    await signAndSubmit(restore.build());
    transaction = (await begin()).addOperation(operation).build();
    simulation = await simulate(transaction);
  }

  const { txHash, ledger, returnValue } = await signAndSubmit(
    assembleTransaction(transaction, simulation).build(),
    call.onSigned,
  );
  return { hash: txHash, ledger, address, value: returnValue && scValToNative(returnValue) };
}

/** The SDK reports every failure here as a missing account, so the node is asked if it is up. */
function accountOf(address: string): Promise<Account> {
  return node.getAccount(address).catch(async () => {
    await node.getHealth().catch(unreachable);
    throw new WalletError(
      "no-account",
      `Your account does not exist on ${config.network.name} yet. Send it some XLM to open it.`,
    );
  });
}

async function checkBalance(address: string, needed: bigint): Promise<void> {
  const balance = (await read({ contract: "token", method: "balance", args: [{ address }] }).catch(
    (error: unknown) => {
      if (!(error instanceof WalletError && error.reason === "no-trustline")) throw error;
      throw new WalletError(
        "no-trustline",
        "Your wallet has no USDC trustline yet. Add USDC as an asset in your wallet, then top it up.",
      );
    },
  )) as bigint;
  if (balance < needed) {
    throw new WalletError(
      "balance",
      `Your wallet holds ${money(balance)} in USDC, and this needs ${money(needed)}.`,
    );
  }
}
