import { InvoiceReader } from "../chain/contracts/invoice.ts";
import { checkContract, Follower } from "../chain/follower.ts";
import { indexerHealthRoutes } from "../chain/health-routes.ts";
import { registerChainMetrics } from "../chain/metrics.ts";
import { confirmationRoutes } from "../delivery/contacts/link-routes.ts";
import { Budgets } from "../invoices/api/budgets.ts";
import { invoiceHealthRoute, invoiceRoutes } from "../invoices/api/routes.ts";
import { InvoiceFinder } from "../invoices/indexing/finder.ts";
import { invoicesIndexer } from "../invoices/indexing/indexer.ts";
import { invoicesAudience } from "../invoices/messages/audience.ts";
import { ReminderSender } from "../invoices/notices/reminder-sender.ts";
import { EMAIL_LINK } from "../invoices/subscriptions/subscriptions.ts";
import { isInvoicesAlone } from "../platform/config/settings.ts";
import { mount, type Server } from "../platform/http/server.ts";
import { loadOperator } from "./admin-routes.ts";
import type { Engine } from "./engine.ts";
import type { Product } from "./product.ts";

const PREFIX = "/api/invoices";

export async function invoicesProduct(engine: Engine): Promise<Product | undefined> {
  const { db, rpc, settings } = engine;
  const { NOTIFICATIONS_CONTRACT_ID: contractId, NETWORK_PASSPHRASE: passphrase } = settings;
  if (contractId === undefined) return undefined;

  const reader = new InvoiceReader({ rpc, contractId, passphrase });
  const indexer = invoicesIndexer({ ...engine, contractId, reader });
  const stream = indexer.name;
  await checkContract(db, stream, contractId);
  registerChainMetrics(engine.metrics, { ...engine, stream }, "ledgerbell_invoices");

  const follower = new Follower({
    ...engine,
    indexer,
    passphrase,
    startLedger: settings.NOTIFICATIONS_START_LEDGER,
    pageSize: settings.INDEXER_POLL_LIMIT,
    pollIntervalMs: settings.INDEXER_POLL_INTERVAL_MS,
  });
  const finder = new InvoiceFinder({ ...engine, reader });
  const isAlone = isInvoicesAlone(settings);

  /** Alone, it answers at ILN's own paths too. The reference lists each route once. */
  function serve(server: Server, routes: (scope: Server) => unknown): void {
    mount(server, PREFIX, routes);
    if (isAlone) mount(server, "", (root) => routes(undocumented(root)));
  }

  return {
    jobs: [follower, finder, new ReminderSender(engine)],
    audience: invoicesAudience,
    healthRoutes(server) {
      serve(server, invoiceHealthRoute);
      for (const prefix of isAlone ? [PREFIX, "/api/v1"] : [PREFIX]) {
        mount(server, prefix, (api) => indexerHealthRoutes(api, { ...engine, stream }));
      }
    },
    routes(server) {
      confirmationRoutes(server, engine, EMAIL_LINK);
      const budgets = new Budgets(engine);
      serve(server, async (api) => {
        invoiceRoutes(api, { ...engine, budgets, operator: await loadOperator(settings) });
      });
    },
  };
}

function undocumented(scope: Server): Server {
  return scope.addHook("onRoute", (route) => {
    route.schema = { ...route.schema, hide: true };
  });
}
