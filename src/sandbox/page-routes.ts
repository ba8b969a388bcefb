import { z } from "zod";
import { HOUR } from "../platform/clock.ts";
import { ApiError } from "../platform/http/api-error.ts";
import { mount, type Server } from "../platform/http/server.ts";
import { ContractError } from "./chain/contract.ts";
import { signIn } from "./creator.ts";
import { someTip } from "./demo-tips.ts";
import type { Director } from "./director.ts";
import { sameOriginOnly } from "./local-only.ts";
import { sendMail } from "./mail-page.ts";
import * as shapes from "./page-shapes.ts";

/** By the contract's error codes. */
const REFUSALS: Partial<Record<number, string>> = {
  3: "No jar of that name is registered.",
  8: "The message is over 280 bytes.",
  25: "The amount must be more than zero.",
  26: "The amount must be more than zero.",
  27: "The amount is too small to split.",
  36: "The message holds a control character.",
};

function about<Answer, Request>(summary: string, answer: Answer, request?: Request) {
  return {
    schema: { summary, tags: ["Sandbox"], response: { 200: answer }, ...(request as Request) },
  };
}

/** What the page at `/sandbox` calls. */
export function sandboxPageRoutes(server: Server, director: Director): void {
  const { api, chain, inbox, cast } = director.stage;
  const state = () => ({
    now: chain.clock(),
    ledger: chain.latestLedger,
    autoTips: director.autoTips,
  });

  mount(server, "/api/v1/sandbox", (routes) => {
    routes.addHook("onRequest", sameOriginOnly);

    routes.get("/state", about("Read the sandbox's clock", shapes.state), state);

    const switches = { body: shapes.state.pick({ autoTips: true }) };
    routes.patch("/state", about("Start or stop the tips", shapes.state, switches), ({ body }) => {
      director.autoTips = body.autoTips;
      return state();
    });

    routes.get("/inbox", about("List what has arrived, newest first", shapes.inbox), () =>
      inbox.list(),
    );

    routes.get<{ Params: { id: string } }>(
      "/mails/:id",
      { schema: { hide: true } },
      (request, reply) => sendMail(reply, inbox.htmlOf(request.params.id)),
    );

    const sent = z.object({ txHash: z.string() });
    routes.post(
      "/tips",
      about("Tip a jar as a supporter", sent, { body: shapes.tip }),
      ({ body }) => {
        const { slug, amountRaw: amount, message } = body;
        const jarId = slug.replace(/^@?/, "@");
        try {
          return { txHash: director.tip({ ...someTip(cast), jarId, amount, message }) };
        } catch (error) {
          if (!(error instanceof ContractError)) throw error;
          throw new ApiError(400, "TIP_REFUSED", REFUSALS[error.code] ?? error.message);
        }
      },
    );

    const played = z.object({ steps: z.array(z.string()) });
    routes.post(
      "/invoices",
      about("Take an invoice through its life", played, { body: shapes.invoice }),
      async ({ body: { story, freelancer = cast.creator.publicKey() } }) => ({
        steps: await director.playInvoice(story, freelancer),
      }),
    );

    routes.post(
      "/time",
      about("Move time forward, collecting what falls due", shapes.state, { body: shapes.time }),
      async ({ body }, reply) => {
        // It may outlast CONNECTION_TIMEOUT_MS, and Node spares a socket whose timeout is heard.
        reply.raw.once("timeout", () => undefined);
        await director.passTime(body.hours * HOUR);
        return state();
      },
    );

    routes.post("/creator", about("Sign in as the demo creator", shapes.creator), async () => {
      const { token = "" } = await signIn(api, cast.creator);
      return { token, address: cast.creator.publicKey(), secret: cast.creator.secret() };
    });

    const operator = z.object({ token: z.string() });
    routes.post("/operator", about("Get ADMIN_TOKEN", operator), () => ({
      token: cast.adminToken,
    }));
  });

  // The page shows each mail in a frame.
  server.addHook("onSend", (_request, reply, _payload, done) => {
    const policy = String(reply.getHeader("content-security-policy"));
    if (policy.includes("script-src")) {
      void reply.header("content-security-policy", `${policy}; frame-src 'self'`);
    }
    done();
  });
}
