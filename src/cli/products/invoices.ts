import { InvoiceReader } from "../../chain/contracts/invoice.ts";
import { indexerHealthRoutes } from "../../chain/health-routes.ts";
import { confirmationRoutes } from "../../delivery/contacts/link-routes.ts";
import { Budgets } from "../../invoices/api/budgets.ts";
import { invoiceHealthRoute, invoiceRoutes } from "../../invoices/api/routes.ts";
import { InvoiceFinder } from "../../invoices/indexing/finder.ts";
import { invoicesIndexer } from "../../invoices/indexing/indexer.ts";
import { invoicesAudience } from "../../invoices/messages/audience.ts";
import { checkNewInvoiceContract } from "../../invoices/new-contract.ts";
import { forgetInvoices } from "../../invoices/state/store.ts";
import { CONTACT_RULES } from "../../invoices/subscriptions/subscriptions.ts";
import { ReminderSender } from "../../invoices/triggers/reminder-sender.ts";
import { isInvoicesAlone } from "../../platform/config/settings.ts";
import { mount, type Server } from "../../platform/http/server.ts";
import { loadOperator } from "../admin/routes.ts";
import type { Engine } from "../app/engine.ts";
import { follow, type FollowedContract } from "./followed-contract.ts";
import type { Product } from "./product.ts";

const PREFIX = "/api/invoices";

export function invoicesContract(
  engine: Engine,
): (FollowedContract & { reader: InvoiceReader }) | undefined {
  const { NOTIFICATIONS_CONTRACT_ID: contractId, NETWORK_PASSPHRASE: passphrase } = engine.settings;
  if (contractId === undefined) return undefined;
  const reader = new InvoiceReader({ rpc: engine.rpc, contractId, passphrase });
  const context = { ...engine, contractId, reader };
  return {
    reader,
    stream: "invoices",
    indexer: invoicesIndexer(context),
    checkSwitch: (previousId, signal) => checkNewInvoiceContract(context, previousId, signal),
    retire: async (tx, previousId) =>
      `Invoices of ${previousId} forgotten: ${await forgetInvoices(tx)}. Subscriptions are kept.`,
  };
}

export async function invoicesProduct(engine: Engine): Promise<Product | undefined> {
  const contract = invoicesContract(engine);
  if (!contract) return undefined;
  const { settings } = engine;
  const { reader, stream } = contract;
  const follower = await follow(engine, contract, "ledgerbell_invoices");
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
      confirmationRoutes(server, engine, CONTACT_RULES);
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
