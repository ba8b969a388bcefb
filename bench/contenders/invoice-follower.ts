import { readSettings } from "../../src/app/settings.ts";
import { InvoiceReader } from "../../src/chain/contracts/invoice.ts";
import { Follower } from "../../src/chain/follower.ts";
import { Rpc } from "../../src/chain/rpc.ts";
import { openStorage } from "../../src/app/storage.ts";
import { invoicesIndexer } from "../../src/invoices/indexing/indexer.ts";
import { systemClock as clock } from "../../src/platform/clock.ts";
import { createLog } from "../../src/platform/log.ts";

// As follower.ts does for tips: deliveries are written, but not sent.
const settings = readSettings(process.env);
const storage = await openStorage(settings);
const context = {
  db: storage.db,
  clock,
  log: createLog(settings),
  rpc: new Rpc({ urls: settings.SOROBAN_RPC_URL, timeoutMs: settings.INDEXER_RPC_TIMEOUT_MS }),
  contractId: process.argv[2] ?? "",
  passphrase: settings.NETWORK_PASSPHRASE,
};
const follower = new Follower({
  ...context,
  indexer: invoicesIndexer({ ...context, reader: new InvoiceReader(context) }),
  startLedger: settings.NOTIFICATIONS_START_LEDGER,
  pageSize: settings.INDEXER_POLL_LIMIT,
  pollIntervalMs: 60_000,
});
const never = new AbortController().signal;

const started = performance.now();
while ((await follower.runOnce(never)) === 0);
const seconds = (performance.now() - started) / 1000;
await Promise.all([context.rpc.close(), storage.close()]);
process.send?.(seconds);
