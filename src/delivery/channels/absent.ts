import type { Channel } from "../channel.ts";
import type { ChannelName } from "../schema.ts";

/** Stands in for a channel that is not configured, so that its deliveries end with the reason. */
export function absentChannel(name: ChannelName): Channel {
  return {
    name,
    slots: 256,
    slotsPerEndpoint: 256,
    timeoutMs: 0,
    send: () =>
      Promise.resolve({
        verdict: { kind: "failed", reason: "no_adapter" },
        statusCode: null,
        response: `This server is not set up to send ${name}.`,
      }),
    close: () => Promise.resolve(),
  };
}
