import {
  Account,
  Asset,
  Keypair,
  Operation,
  scValToNative,
  StrKey,
  Transaction,
  type TransactionBuilder,
  xdr,
} from "@stellar/stellar-sdk/base";
import { Api, assembleTransaction } from "@stellar/stellar-sdk/rpc";
import { money, shortAddress, tokenAmount } from "../../src/platform/words.ts";
import { serverNow } from "../api/server-time.ts";
import { config } from "../app/config.ts";
import type { Call, ContractCall } from "./call.ts";
import { WalletError } from "./error.ts";
import { NOTHING_MOVES, rejection } from "./explain.ts";
import { LIFETIME_SECONDS, type Signed } from "./follow.ts";
import { rpc } from "./relay.ts";
import { draft, INCLUSION_FEE, operationOf, read, simulate } from "./simulate.ts";

/** In stroops, as is the next. Renewing a large contract's rent costs up to about 20 XLM. */
const LARGEST_FEE = 500_000_000n;
const BASE_RESERVE = 5_000_000n;
/** Two ledgers. With less of its life left, a transaction would expire on its way. */
const SENDING_SECONDS = 10;

/** What the visitor is told before signing. */
export interface Terms {
  /** The most that the network can charge, in stroops. */
  fee: bigint;
  /** XLM that stays in the wallet and can no longer be spent, in stroops. */
  reserve?: bigint;
  /** Of the token that the call spends: what leaves the wallet, and what is its own share. */
  payment?: { moved: bigint; kept: bigint };
  /** It only brings back archived entries that the call needs. The call itself comes next. */
  isRestore?: boolean;
}

interface Quote extends Terms {
  build: (builder: TransactionBuilder) => Transaction;
}

export interface Prepared {
  terms: Terms;
  /** The transaction to sign, whose life begins now. */
  envelope: () => string;
  /** Throws unless what the wallet signed is still wanted and can still succeed. */
  check: (envelope: string) => Promise<Signed>;
}

/** Throws, with the reason, for a call that cannot succeed. Nothing here is sent to be run. */
export async function prepare(address: string, call: Call): Promise<Prepared> {
  if (call.as !== undefined && call.as !== address) {
    throw new WalletError("wallet", `This needs the account ${shortAddress(call.as)}. Connect it.`);
  }
  await call.verify?.(address);
  const [account, now] = await Promise.all([accountOf(address), chainClock()]);
  const quote = () => ("trustline" in call ? quoteTrustline() : quoteCall(address, call));
  const { build, ...terms } = await quote();
  checkAccount(account, terms);

  return {
    terms,
    envelope() {
      const source = new Account(address, String(account.seqNum));
      return build(draft(source, now() + LIFETIME_SECONDS)).toXdr();
    },
    async check(envelope) {
      const transaction = new Transaction(envelope, config.network.passphrase);
      const expiresAt = Number(transaction.timeBounds?.maxTime);
      await call.verify?.(address);
      const [{ seqNum }] = await Promise.all([accountOf(address), quote()]);
      if (seqNum + 1n !== BigInt(transaction.sequence)) throw rejection("txBadSeq");
      if (now() + SENDING_SECONDS > expiresAt) {
        throw new WalletError("wallet", "That was signed too late. Nothing was sent: try again.");
      }
      const hash = Array.from(transaction.hash(), (byte) => byte.toString(16).padStart(2, "0"));
      return { envelope, hash: hash.join(""), address, expiresAt };
    },
  };
}

/** The code in a node's refusal of a transaction, such as `txBadAuth`. */
export function resultCode(resultXdr: string): string {
  return xdr.TransactionResult.fromXdr(resultXdr, "base64").result.type;
}

/** In Unix seconds: the server's clock, moved up if it is behind the last ledger. */
async function chainClock(): Promise<() => number> {
  // Of the small answers, only this one has the time on every version of RPC.
  const { latestLedgerCloseTime } = await rpc("getTransaction", { hash: "0".repeat(64) });
  const serverSeconds = () => Math.floor(serverNow() / 1000);
  const behind = Math.max(0, latestLedgerCloseTime - serverSeconds());
  return () => serverSeconds() + behind;
}

async function accountOf(address: string): Promise<xdr.AccountEntry> {
  const accountId = Keypair.fromPublicKey(address).xdrPublicKey();
  const key = xdr.LedgerKey.account(new xdr.LedgerKeyAccount({ accountId })).toXdr("base64");
  const [entry] = (await rpc("getLedgerEntries", { keys: [key] })).entries ?? [];
  const data = entry && xdr.LedgerEntryData.fromXdr(entry.xdr, "base64");
  if (data?.type === "account") return data.value;
  throw new WalletError(
    "no-account",
    `Your account does not exist on ${config.network.name} yet. Send it some XLM to open it.`,
  );
}

function checkAccount(account: xdr.AccountEntry, { fee, reserve = 0n }: Terms): void {
  const xlm = (stroops: bigint) => tokenAmount(stroops, "XLM");
  if (fee > LARGEST_FEE) {
    throw new WalletError(
      "network",
      `The network asks a fee of ${xlm(fee)}, and this page offers at most ${xlm(LARGEST_FEE)}. Try again later.`,
    );
  }
  const [masterWeight = 0, , mediumThreshold = 0] = account.thresholds.value;
  const heaviest = Math.max(masterWeight, ...account.signers.map(({ weight }) => weight));
  if (heaviest < Math.max(1, mediumThreshold)) {
    throw new WalletError(
      "wallet",
      "This account needs more than one signature, and this page collects only one. Connect another.",
    );
  }
  if (spendableXlm(account) < fee + reserve) {
    throw new WalletError(
      "balance",
      `Your wallet has too little XLM: this needs ${xlm(fee + reserve)} above its minimum balance.`,
    );
  }
}

function spendableXlm({ balance, numSubEntries, ext }: xdr.AccountEntry): bigint {
  const sponsorship = ext.value?.ext.value;
  const sponsored = sponsorship ? sponsorship.numSponsoring - sponsorship.numSponsored : 0;
  const minimum = BASE_RESERVE * BigInt(2 + numSubEntries + sponsored);
  return balance - minimum - (ext.value?.liabilities.selling ?? 0n);
}

async function quoteTrustline(): Promise<Quote> {
  // A classic asset's contract is named CODE:ISSUER.
  const name = (await read({ contract: "token", method: "name", args: [] })) as string;
  const [code = "", issuer = ""] = name.split(":");
  if (!StrKey.isValidEd25519PublicKey(issuer)) {
    throw new WalletError("contract", "This token needs no trustline.");
  }
  const operation = Operation.changeTrust({ asset: new Asset(code, issuer) });
  return {
    fee: INCLUSION_FEE,
    reserve: BASE_RESERVE,
    build: (builder) => builder.addOperation(operation).build(),
  };
}

async function quoteCall(address: string, call: ContractCall): Promise<Quote> {
  const { spends } = call;
  if (spends !== undefined) await checkBalance(address, spends);
  const operation = operationOf({ ...call, args: call.args(address) });
  const simulation = await simulate(operation, address);

  const auth = simulation.result?.auth ?? [];
  if (auth.some(({ credentials }) => credentials.type !== "sorobanCredentialsSourceAccount")) {
    throw new WalletError(
      "contract",
      "This needs another account's signature, so your wallet cannot do it alone.",
    );
  }
  const moved = spends === undefined ? undefined : movedFrom(address, simulation.events);
  if (moved === 0n) throw new WalletError("contract", NOTHING_MOVES);

  if (Api.isSimulationRestore(simulation)) {
    const data = simulation.restorePreamble.transactionData.build();
    return {
      fee: INCLUSION_FEE + data.resourceFee,
      isRestore: true,
      build: (builder) =>
        builder.setSorobanData(data).addOperation(Operation.restoreFootprint({})).build(),
    };
  }
  return {
    fee: INCLUSION_FEE + simulation.transactionData.build().resourceFee,
    payment: spends && moved ? { moved, kept: spends - moved } : undefined,
    build: (builder) =>
      assembleTransaction(builder.addOperation(operation).build(), simulation).build(),
  };
}

/**
 * What the token would take from a wallet. Contracts differ in what they do with a payer's own
 * share, so only the transfers tell. Undefined if the node reports no events.
 */
function movedFrom(address: string, events: xdr.DiagnosticEvent[]): bigint | undefined {
  const emitted = events.filter(({ event }) => event.type === xdr.ContractEventType.contract);
  if (emitted.length === 0) return undefined;
  let moved = 0n;
  for (const { contractId, body } of emitted.map(({ event }) => event)) {
    if (!contractId || StrKey.encodeContract(contractId.value) !== config.tokenId) continue;
    const [name, from, to] = body.value.topics.map((topic): unknown => scValToNative(topic));
    if (name !== "transfer" || from !== address || to === address) continue;
    const data = scValToNative(body.value.data) as bigint | { amount: bigint };
    moved += typeof data === "bigint" ? data : data.amount;
  }
  return moved;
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
