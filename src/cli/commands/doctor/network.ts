import { createRpc } from "../../../app/rpc.ts";
import { RpcError } from "../../../chain/rpc-errors.ts";
import { ledgerRange } from "../../../chain/rpc.ts";
import type { Settings } from "../../../platform/config/settings.ts";
import { fault, ok, warning, type Finding } from "../../../platform/health/check.ts";
import type { Stored } from "./stored.ts";

export type Ledgers = Awaited<ReturnType<typeof ledgerRange>>;

/** `ledgers` are those that some node has. Without them, no node is of use. */
export async function checkNetwork(
  settings: Settings,
  stored?: Stored,
): Promise<{ findings: Finding[]; ledgers?: Ledgers }> {
  const answers = await Promise.all(settings.SOROBAN_RPC_URL.map((url) => ask(url, settings)));
  const ranges = answers.filter((answer) => typeof answer !== "string");
  const findings = answers.map((answer, index) => {
    const node = `RPC node ${index + 1}`;
    if (typeof answer !== "string") {
      return ok(`${node} has ledgers ${answer.oldestLedger} to ${answer.latestLedger}.`);
    }
    return (ranges.length > 0 ? warning : fault)(
      `${node} ${answer}.`,
      `Check URL ${index + 1} in SOROBAN_RPC_URL, with any key in it, and the provider's status.`,
    );
  });
  findings.push(checkPassphrase(settings, stored));
  if (ranges.length === 0) return { findings };
  const oldestLedger = Math.min(...ranges.map((range) => range.oldestLedger));
  const latestLedger = Math.max(...ranges.map((range) => range.latestLedger));
  return { findings, ledgers: { oldestLedger, latestLedger } };
}

/** Each node by itself, since failover would hide a broken one. A text is why it gave no answer. */
async function ask(url: string, settings: Settings): Promise<Ledgers | string> {
  const rpc = createRpc(settings, [url]);
  rpc.requireNetwork(settings.NETWORK_PASSPHRASE);
  try {
    return await ledgerRange(rpc);
  } catch (error) {
    if (!(error instanceof RpcError)) throw error;
    return error.reasons.map(({ message }) => message).join();
  } finally {
    await rpc.close();
  }
}

function checkPassphrase({ NETWORK_PASSPHRASE: wanted }: Settings, stored?: Stored): Finding {
  const held = stored?.installation?.networkPassphrase ?? wanted;
  if (held === wanted) return ok(`The network is "${wanted}".`);
  return fault(
    `The database holds data from "${held}", but the settings name "${wanted}".`,
    "Fix STELLAR_NETWORK, or use a database of its own for each network.",
  );
}
