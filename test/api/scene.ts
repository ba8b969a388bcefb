import { once } from "node:events";
import { createServer } from "node:http";
import { startApp } from "../support/app.ts";
import { startProviders } from "../support/providers.ts";
import { routeTable } from "../support/traffic.ts";
import { testWallet } from "../support/wallet.ts";
import { equipMerchant } from "./merchant-examples.ts";

const ADMIN_TOKEN = "the-token-of-the-operator";
const METRICS_TOKEN = "the-token-of-prometheus";

/** For each security scheme, the token that `creator` would need. A new scheme adds a line. */
const tokens = {
  session: (creator) => creator.token,
  admin: () => ADMIN_TOKEN,
  metrics: () => METRICS_TOKEN,
};

export function schemesOf(route): string[] {
  return (route.schema?.security ?? []).flatMap(Object.keys);
}

export function tokenFor(route, creator) {
  const scheme =
    schemesOf(route).find((name) => name in tokens) ?? schemesOf(route)[0] ?? "session";
  return tokens[scheme](creator);
}

/** The app with everything turned on, and all that it talks to on loopback. The caller closes it. */
export async function startScene() {
  const providers = await startProviders();
  const receiver = createServer((_request, response) => response.writeHead(500).end());
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  const app = await startApp({
    ...providers.settings,
    ADMIN_TOKEN,
    METRICS_TOKEN,
    METRICS_ENABLED: "true",
    JWT_EXPIRES_IN: "1y",
    // Otherwise a forwarded request is recorded, even one that is refused.
    TRUST_PROXY: "1",
  });
  let creators = 0;

  /** A creator who has one of everything, and shares no value with any other. */
  async function newCreator() {
    const number = 1000 + creators++;
    const creator = await app.creator(`creator-${number}`);
    const { token, jarId } = creator;
    const call = (method, path, body?) => app.expectOk(method, path, { token, body });

    const contacts = { email: `private-${number}@example.com`, phone: `+1415555${number}` };
    await call("PATCH", "/creators/me", contacts);
    const [, emailToken] = /token=([\w.-]+)/.exec(providers.mails.at(-1).text);
    const [smsCode] = /\d{6}/.exec(providers.texts.at(-1).body);
    const url = `http://127.0.0.1:${receiver.address().port}/hook-${number}`;
    const webhook = await app.addWebhook(creator, url);

    const [supporter, hiddenMessage] = [testWallet().address, `hidden-${number}`];
    app.splitter.tip({ from: supporter, jarId, amount: 10_000_000n, message: hiddenMessage });
    await app.index();
    await app.deliver();
    const [tip] = (await call("GET", "/analytics/recent")).tips;
    await call("PATCH", `/creators/tips/${tip.id}/message`, { hidden: true });
    const [attempt] = (await call("GET", `/webhooks/${webhook.id}/deliveries`)).deliveries;
    const merchant = await equipMerchant(app, creator, url);
    const { notifications } = await call("GET", "/notifications");

    return {
      ...{ ...creator, ...contacts, emailToken, smsCode, webhook, tip, attempt, notifications },
      merchant,
      /** What nobody else may ever see. */
      secrets: [
        contacts.email,
        contacts.phone,
        hiddenMessage,
        url,
        webhook.id,
        webhook.secret,
        ...merchant.secrets,
      ],
      /** What shows on the creator's public pages, and has no place in another's account. */
      marks: [creator.id, creator.slug, creator.wallet.address, supporter, tip.id],
    };
  }

  return {
    app,
    routes: (await routeTable(app.server)).filter(({ method }) => method !== "OPTIONS"),
    newCreator,
    async close() {
      receiver.close().closeAllConnections();
      await Promise.all([app.close(), providers.close()]);
    },
  };
}

/** A route's URL with `params` and `query` put in. `encode` can be made to do it badly. */
export function urlOf(route, { params = {}, query = {} }, encode = encodeURIComponent) {
  const path = route.url.replace(/:(\w+)|\*/g, (_all, name = "*") =>
    encode(name in params ? params[name] : "x"),
  );
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values].flat().map((value) => `${name}=${encode(value)}`),
  );
  return pairs.length > 0 ? `${path}?${pairs.join("&")}` : path;
}
