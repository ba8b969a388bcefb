import { z } from "zod";
import { CHANNEL_NAMES, type ChannelName } from "../delivery/schema.ts";
import type { Settings } from "../platform/config/settings.ts";
import type { Server } from "../platform/http/server.ts";

const configShape = z.object({
  name: z.string(),
  appUrl: z.string().describe("What links to share begin with."),
  network: z.object({ name: z.string(), passphrase: z.string() }),
  rpcPath: z.string().describe("Stellar RPC, relayed by this server. Served only with tips on."),
  contractId: z.string().nullable().describe("The tip-splitter."),
  tokenId: z.string().nullable(),
  products: z.object({ tips: z.boolean(), invoices: z.boolean() }),
  channels: z.array(z.enum(CHANNEL_NAMES)).describe("Those that are set up, and so can send."),
  nameHoldDays: z.int().describe("How long a name that was given up stays out of others' reach."),
  sandbox: z.boolean(),
});

export type AppConfig = z.infer<typeof configShape>;

export interface ConfigContext {
  settings: Settings;
  channels: ChannelName[];
}

export function appConfig(server: Server, { settings, channels }: ConfigContext): AppConfig {
  const { TIP_SPLITTER_CONTRACT_ID: contractId = null, USDC_CONTRACT_ID: tokenId = null } =
    settings;
  return {
    name: settings.APP_NAME,
    appUrl: settings.APP_BASE_URL,
    network: { name: settings.STELLAR_NETWORK, passphrase: settings.NETWORK_PASSPHRASE },
    rpcPath: "/api/v1/rpc",
    contractId,
    tokenId,
    products: {
      tips: contractId !== null,
      invoices: settings.NOTIFICATIONS_CONTRACT_ID !== undefined,
    },
    channels,
    nameHoldDays: settings.CREATOR_SLUG_HOLD_DAYS,
    // No setting says so, and so none can put a test wallet in front of real visitors.
    sandbox: server.hasRoute({ method: "POST", url: "/api/v1/sandbox/fund" }),
  };
}

export function configRoute(server: Server, context: ConfigContext): void {
  const schema = {
    summary: "What a front end needs to know of this server",
    tags: ["Web app"],
    response: { 200: configShape },
  };
  server.get("/config", { schema }, () => appConfig(server, context));
}
