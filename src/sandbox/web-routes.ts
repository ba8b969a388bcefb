import { z } from "zod";
import { rawAmount } from "../platform/http/fields.ts";
import { mount, type Server } from "../platform/http/server.ts";
import { accountAddress } from "../platform/stellar-address.ts";
import type { Network } from "./stage.ts";

/** 1,000 USDC. */
const STARTING_BALANCE = 10_000_000_000n;

const fundSchema = {
  summary: "Open an account with XLM and USDC",
  description: "An account that exists stays as it is.",
  tags: ["Sandbox"],
  body: z.object({ address: accountAddress }),
  response: { 200: z.object({ fundedRaw: rawAmount }) },
};

/** A faucet for the web app's test wallet, and the chain's time. The app knows a sandbox by the faucet. */
export function sandboxWebRoutes(
  server: Server,
  { chain, splitter }: Pick<Network, "chain" | "splitter">,
): void {
  chain.closeOnSend = true;
  server.addHook("onSend", (_request, reply, _payload, done) => {
    void reply.header("date", chain.clock().toUTCString());
    done();
  });
  mount(server, "/api/v1/sandbox", (api) => {
    api.post("/fund", { schema: fundSchema }, ({ body: { address } }) => {
      if (chain.accounts.get(address)) return { fundedRaw: 0n };
      chain.accounts.fund(address);
      splitter.tokenContract.setTrustline(address, true);
      splitter.tokenContract.mint(address, STARTING_BALANCE);
      return { fundedRaw: STARTING_BALANCE };
    });
  });
}
