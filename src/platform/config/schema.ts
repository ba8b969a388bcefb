import { chain } from "./groups/chain.ts";
import { delivery, retention } from "./groups/delivery.ts";
import { limits } from "./groups/limits.ts";
import { messages, providers, websocket } from "./groups/messaging.ts";
import { access, server, storage } from "./groups/server.ts";

/** The settings of the engine, under the heading that each has in docs/settings.md. */
export const engineSettings = {
  Server: server,
  Storage: storage,
  Access: access,
  "Rate limits": limits,
  Chain: chain,
  Delivery: delivery,
  "Email and SMS providers": providers,
  "Email and SMS limits": messages,
  WebSocket: websocket,
  Retention: retention,
};

type Group = (typeof engineSettings)[keyof typeof engineSettings];
type Merged<Each> = (Each extends object ? (each: Each) => void : never) extends (
  all: infer All,
) => void
  ? All
  : never;

export type EngineSettings = Merged<Group>;
