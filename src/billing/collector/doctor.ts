import { Keypair } from "@stellar/stellar-sdk/base";
import type { ContractReaderOptions } from "../../chain/contract-reader.ts";
import { RecurringReader } from "../../chain/contracts/recurring.ts";
import { accountState } from "../../chain/transactions/ledger-entries.ts";
import type { Settings } from "../../platform/config/settings.ts";
import { fault, type Finding, ok, warning } from "../../platform/health/check.ts";
import { tokenAmount } from "../../platform/words.ts";
export async function checkCollection(
  contract: ContractReaderOptions,
  { COLLECTOR_SECRET_KEY: secret, COLLECT_MAX_FEE: mostFee }: Settings,
): Promise<Finding> {
  if (!(await new RecurringReader(contract).isSupported())) {
    const text = "It has no recurring functions, so billing takes one-time orders only.";
    if (secret === undefined) return ok(text);
    return warning(text, "Deploy a current tip-splitter, or remove COLLECTOR_SECRET_KEY.");
  }
  if (secret === undefined) {
    return warning(
      "Nothing here collects recurring charges.",
      "For subscriptions and memberships, set COLLECTOR_SECRET_KEY to an account with some XLM.",
    );
  }
  const address = Keypair.fromSecret(secret).publicKey();
  const spendable = (await accountState(contract.rpc, address))?.spendable ?? 0n;
  const text = `The collector can spend ${tokenAmount(spendable, "XLM")} on fees.`;
  if (spendable >= mostFee) return ok(text);
  return (spendable > 0n ? warning : fault)(text, `Send XLM to ${address}.`);
}
