import { loadOperator } from "../accounts/operator.ts";
import { InvoiceReader } from "../chain/contracts/invoice.ts";
import { indexerHealthRoutes } from "../chain/health-routes.ts";
import { confirmationRoutes } from "../delivery/contacts/link-routes.ts";
import type { Engine } from "../engine/engine.ts";
import type { Product, ProductParts } from "../engine/product.ts";
import { isInvoicesAlone } from "../platform/config/contracts.ts";
import { ok } from "../platform/health/check.ts";
import { mount, type Server } from "../platform/http/server.ts";
import { count } from "../platform/words.ts";
import { Budgets } from "./api/budgets.ts";
import { invoiceHealthRoute, invoiceRoutes } from "./api/routes.ts";
import { invoicesConsumer } from "./indexing/consumer.ts";
import { InvoiceFinder } from "./indexing/finder.ts";
import { invoicesAudience } from "./messages/audience.ts";
import { invoicesDeliveryPolicy } from "./messages/delivery-policy.ts";
import { invoicesMigrations } from "./migrations.ts";
import { checkNewInvoiceContract } from "./new-contract.ts";
import { PRODUCT } from "./product.ts";
import { invoicesSettings } from "./settings.ts";
import { invoiceEvents } from "./subscriptions/catalog.ts";
import { CONTACT_RULES } from "./subscriptions/subscriptions.ts";
import { ReminderSender } from "./triggers/reminder-sender.ts";

const PREFIX = "/api/invoices";

export const invoices: Product = {
  name: PRODUCT,
  title: "Invoices",
  settings: invoicesSettings,
  turnedOnBy: ["NOTIFICATIONS_CONTRACT_ID"],
  migrations: invoicesMigrations,
  deliveryPolicy: invoicesDeliveryPolicy,
  events: invoiceEvents,
  sources: [
    {
      name: PRODUCT,
      title: "Invoices indexer",
      idSetting: "NOTIFICATIONS_CONTRACT_ID",
      startSetting: "NOTIFICATIONS_START_LEDGER",
      metricsPrefix: "ledgerbell_invoices",
      expected: () => ({
        title: "Invoice contract",
        kind: "an invoice contract",
        knownBy: "get_invoice_count",
        async examine(contract) {
          const invoiceCount = await new InvoiceReader(contract).getInvoiceCount();
          return ok(`It answers, and has ${count(invoiceCount, "invoice")}.`);
        },
      }),
      checkSwitch: (engine, previousId, signal) =>
        checkNewInvoiceContract({ ...engine, ...invoiceContract(engine) }, previousId, signal),
    },
  ],
  consumers: (engine) => [invoicesConsumer({ ...engine, ...invoiceContract(engine) })],
  create: createInvoices,
};

export function invoiceContract({ rpc, settings }: Engine): {
  contractId: string;
  reader: InvoiceReader;
} {
  const { NOTIFICATIONS_CONTRACT_ID: contractId, NETWORK_PASSPHRASE: passphrase } = settings;
  if (contractId === undefined) throw new Error("No invoice contract is set.");
  return { contractId, reader: new InvoiceReader({ rpc, contractId, passphrase }) };
}

function createInvoices(engine: Engine): ProductParts {
  const { settings } = engine;
  const finder = new InvoiceFinder({ ...engine, ...invoiceContract(engine) });
  const isAlone = isInvoicesAlone(settings);

  /** Alone, it answers at ILN's own paths too. The reference lists each route once. */
  function serve(server: Server, routes: (scope: Server) => unknown): void {
    mount(server, PREFIX, routes);
    if (isAlone) mount(server, "", (root) => routes(undocumented(root)));
  }

  return {
    jobs: [finder, new ReminderSender(engine)],
    audience: invoicesAudience,
    healthRoutes(server) {
      serve(server, invoiceHealthRoute);
      for (const prefix of isAlone ? [PREFIX, "/api/v1"] : [PREFIX]) {
        mount(server, prefix, (api) => indexerHealthRoutes(api, { ...engine, stream: PRODUCT }));
      }
    },
    routes(server, engine) {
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
