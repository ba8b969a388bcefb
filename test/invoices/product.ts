import { randomBytes } from "node:crypto";
import { StrKey } from "@stellar/stellar-sdk";
import { DAY, later, unixSeconds } from "../../src/platform/clock.ts";
import { InvoiceContract } from "../../src/sandbox/chain/invoice-contract.ts";
import { invoiceToken } from "../../src/sandbox/chain/invoice-token.ts";
import { startApp } from "../support/app.ts";
import { startProviders } from "../support/providers.ts";
import { testWallet } from "../support/wallet.ts";

export const ADMIN = "the-operator's-own-token";

const never = new AbortController().signal;
const PLENTY = "1000000";

export const newContractId = () => StrKey.encodeContract(randomBytes(32));
export const newAddress = () => testWallet().address;

/** The whole product with invoices on, beside tips, and with both providers. */
export async function startInvoices(overrides = {}) {
  const providers = await startProviders();
  const contractId = newContractId();
  const app = await startApp({
    ...providers.settings,
    NOTIFICATIONS_CONTRACT_ID: contractId,
    ADMIN_TOKEN: ADMIN,
    INVOICES_RATE_LIMIT: PLENTY,
    RATE_LIMIT_PER_USER: PLENTY,
    RATE_LIMIT_PER_CHANNEL: PLENTY,
    ...overrides,
  });
  const contract = new InvoiceContract(app.chain, { contractId });
  const token = invoiceToken({ decimals: 6, symbol: "USDC" });
  app.chain.deploy(token);

  const call = (method, path, options = {}) =>
    app.request(method, `/api/invoices${path}`, { ...options, root: true });
  const asOperator = (method, path, body?) =>
    app.expectOk(method, `/api/invoices${path}`, { token: ADMIN, body, root: true });

  return {
    ...app,
    ...{ providers, mails: providers.mails, texts: providers.texts, contract, call, asOperator },

    /** A signed-in wallet, and the invoice routes as it calls them. */
    async party() {
      const { token, wallet } = await app.signIn();
      const own = (method, path, body?) => call(method, path, { token, body });
      const { address } = wallet;
      return {
        ...{ token, address, call: own },
        subscribe: (channel, destination, triggers = ["invoice_funded"]) =>
          own("POST", "/subscribe", { stellar_address: address, channel, destination, triggers }),
      };
    },

    /** As the operator, so with nothing to confirm. */
    async subscribe(address, channel, destination, triggers = ["invoice_funded"], more = {}) {
      const body = { stellar_address: address, channel, destination, triggers, ...more };
      return (await asOperator("POST", "/subscribe", body)).subscription;
    },

    submit: (terms = {}) =>
      contract.submit({
        ...{ freelancer: newAddress(), payer: newAddress(), token: token.contractId },
        ...{ amount: 2_500_000n, discountRate: 300 },
        dueDate: unixSeconds(later(app.clock(), 300 * DAY)),
        ...terms,
      }),

    /** Submits and funds an invoice of `freelancer`'s, and delivers the news. */
    async funded(freelancer) {
      const id = this.submit({ freelancer });
      contract.fund(id, newAddress());
      await this.tell();
      return id;
    },

    async run(name) {
      for (const job of app.jobs(name)) while ((await job.runOnce(never)) === 0);
    },

    /** Follows the chain, reminds, and delivers. */
    async tell() {
      await app.index();
      await this.run("reminders");
      await app.deliver();
    },

    async close() {
      await app.close();
      await providers.close();
    },
  };
}
