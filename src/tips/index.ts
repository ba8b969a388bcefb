import type { AccountData } from "../accounts/profiles.ts";
import type { AnyConsumer } from "../chain/consumer.ts";
import { TipSplitterReader } from "../chain/contracts/tip-splitter.ts";
import { indexerHealthRoutes } from "../chain/health-routes.ts";
import { confirmationRoutes } from "../delivery/contacts/link-routes.ts";
import type { Engine } from "../engine/engine.ts";
import type { Product, ProductParts } from "../engine/product.ts";
import { TIP_SPLITTER } from "../payments/source.ts";
import { tipSplitterIn } from "../platform/config/contracts.ts";
import { fault, ok } from "../platform/health/check.ts";
import { mount } from "../platform/http/server.ts";
import { CONTACT_RULES } from "./alerts/contacts.ts";
import { phoneRoutes } from "./alerts/phone-routes.ts";
import { preferenceRoutes } from "./alerts/preference-routes.ts";
import { tipsVoice } from "./alerts/voice.ts";
import { retireBooks } from "./books/past.ts";
import { bookRoutes } from "./books/routes.ts";
import { checkSlugs } from "./creators/doctor.ts";
import { PlaceholderPruner } from "./creators/placeholder-pruner.ts";
import { creatorRoutes } from "./creators/routes.ts";
import { tipsIndexer } from "./indexing/indexer.ts";
import { checkNewContract } from "./indexing/new-contract.ts";
import type { Rider } from "./indexing/rider.ts";
import { tipsAudience } from "./live.ts";
import { tipsMigrations } from "./migrations.ts";
import { notificationRoutes } from "./notifications/routes.ts";
import { pageRoutes } from "./pages/routes.ts";
import { tipsSettings } from "./settings.ts";
import { webhookRoutes } from "./webhooks/routes.ts";

/** What another product does with the tip-splitter's events, and when a creator is deleted. */
interface Hooks {
  rider(engine: Engine): Rider;
  retire(engine: Engine): Promise<number>;
  data: AccountData;
}

export function tipsWith(hooks: Hooks): Product {
  return {
    name: "tips",
    title: "Creators",
    settings: tipsSettings,
    turnedOnBy: ["TIP_SPLITTER_CONTRACT_ID"],
    migrations: tipsMigrations,
    voice: tipsVoice,
    sources: [
      {
        name: TIP_SPLITTER,
        title: "Tips indexer",
        idSetting: "TIP_SPLITTER_CONTRACT_ID",
        startSetting: "INDEXER_START_LEDGER",
        expected: ({ USDC_CONTRACT_ID: wanted }) => ({
          title: "Tip-splitter",
          kind: "a tip-splitter",
          knownBy: "get_token",
          async examine(contract) {
            const token = await new TipSplitterReader(contract).getToken();
            if (token === wanted) return ok("It answers, and takes tips in the expected token.");
            const mismatch = fault(
              "The tip-splitter takes tips in another token than USDC_CONTRACT_ID, so nothing is indexed.",
              `Set USDC_CONTRACT_ID=${token}, or check TIP_SPLITTER_CONTRACT_ID.`,
            );
            return { ...mismatch, stopsStart: true };
          },
        }),
        checkSwitch: (engine, previousId, signal) =>
          checkNewContract(chainOf(engine), previousId, signal),
      },
    ],
    consumers: (engine) => [tipsConsumer(engine, hooks)],
    doctor: {
      data: async (db, tables) => (tables.includes("creators") ? [await checkSlugs(db)] : []),
    },
    create: (engine) => createTips(engine, hooks),
  };
}

function readerOf({ rpc, settings }: Engine): TipSplitterReader {
  const passphrase = settings.NETWORK_PASSPHRASE;
  return new TipSplitterReader({ ...tipSplitterIn(settings), rpc, passphrase });
}

function chainOf(engine: Engine) {
  return { ...engine, ...tipSplitterIn(engine.settings), reader: readerOf(engine) };
}

function tipsConsumer(engine: Engine, hooks: Hooks): AnyConsumer {
  return {
    ...tipsIndexer({ ...chainOf(engine), rider: hooks.rider(engine) }),
    async retire(tx, previousId) {
      const count = await retireBooks(tx, previousId, engine.clock());
      const ended = await hooks.retire({ ...engine, db: tx });
      return `Tips of ${previousId} moved to the table past_tips: ${count}. Mandates ended: ${ended}.`;
    },
  };
}

function createTips(engine: Engine, hooks: Hooks): ProductParts {
  const [reader, stream] = [readerOf(engine), TIP_SPLITTER];
  const { token } = tipSplitterIn(engine.settings);

  return {
    jobs: [new PlaceholderPruner(engine, [hooks.data])],
    audience: tipsAudience(engine.db),
    healthRoutes(server) {
      mount(server, "/api/v1", (api) => indexerHealthRoutes(api, { ...engine, stream }));
    },
    routes(server) {
      const context = { ...engine, reader, token, otherProducts: [hooks.data] };
      mount(server, "/api/v1", (api) => creatorRoutes(api, context));
      confirmationRoutes(server, engine, CONTACT_RULES);
      mount(server, "/api/v1", (api) => pageRoutes(api, context));
      mount(server, "/api/v1", (api) => bookRoutes(api, context));
      mount(server, "/api/v1", (api) => {
        engine.sessions.require(api);
        notificationRoutes(api, engine);
        preferenceRoutes(api, engine);
        phoneRoutes(api, engine);
        webhookRoutes(api, engine);
      });
    },
  };
}
