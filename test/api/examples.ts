import { unsubscribeUrl } from "../../src/delivery/contacts/unsubscribing.ts";
import { testWallet } from "../support/wallet.ts";
import { mandateExamples } from "./mandate-examples.ts";
import { merchantExamples } from "./merchant-examples.ts";

const noInput = () => ({});
const publicPage = ({ slug }) => ({ isPublic: true, params: { slug } });
const ofWebhook = (body?) => (creator) => ({ params: { id: creator.webhook.id }, body });
const ofAttempt = ({ webhook, attempt }) => ({
  params: { id: webhook.id, deliveryId: attempt.id },
});
const confirmation = ({ emailToken }) => ({ isSignedLink: true, query: { token: emailToken } });

function unsubscription({ id }, { engine }) {
  const link = unsubscribeUrl(engine.signer, "http://localhost", {
    product: "tips",
    recipient: id,
  });
  return { isSignedLink: true, query: { token: new URL(link).searchParams.get("token") } };
}

const profile = { displayName: "A name", bio: "A bio", avatarUrl: "https://example.com/a.png" };
const splitsOf = ({ wallet }) => [{ to: wallet.address, bps: 10_000 }];
const preferences = {
  emailEnabled: false,
  quietHours: { startHour: 22, endHour: 7, timezone: "Europe/Lisbon" },
  triggerPreferences: [{ trigger: "tip.received", enabled: true, channels: ["email"] }],
};

/**
 * For each route, a good request by a creator about their own data: `params`, `query`, `body`, and
 * a `token` if it is not the creator's. The isolation test sends it as someone else, and the
 * bad-input test spoils it. `isPublic` says that anyone may send it; `isSignedLink`, that the URL
 * is the credential.
 */
export const examples = {
  "POST /api/v1/auth/challenge": () => ({
    isPublic: true,
    body: { walletAddress: testWallet().address },
  }),
  async "POST /api/v1/auth/verify"(_creator, app) {
    const { address: walletAddress, sign } = testWallet();
    const { message } = await app.expectOk("POST", "/auth/challenge", { body: { walletAddress } });
    return { isPublic: true, body: { walletAddress, message, signatureHex: sign(message) } };
  },
  "GET /api/v1/auth/me": noInput,
  "POST /api/v1/auth/logout": async (_creator, app) => ({
    token: (await app.signIn()).token,
    body: { everywhere: false },
  }),

  "GET /api/v1/creators/:slug": publicPage,
  "GET /api/v1/creators/check/:slug": publicPage,
  "GET /api/v1/resolve/:slug": publicPage,
  "GET /api/v1/qr/:slug": publicPage,
  "GET /api/v1/qr/:slug/png": publicPage,
  "GET /api/v1/public/:slug/recent": publicPage,

  async "POST /api/v1/creators/claim"(creator, app) {
    const { token, id } = await app.signIn();
    return { token, body: { slug: id.slice(0, 8), ...profile, splits: splitsOf(creator) } };
  },
  "POST /api/v1/overlay/test": noInput,
  "GET /api/v1/creators/me": noInput,
  "PATCH /api/v1/creators/me": () => ({ body: profile }),
  "DELETE /api/v1/creators/me": noInput,
  "PATCH /api/v1/creators/me/splits": (creator) => ({ body: { splits: splitsOf(creator) } }),
  "PATCH /api/v1/creators/me/slug": ({ slug }) => ({ body: { slug } }),
  "PATCH /api/v1/creators/tips/:tipId/message": ({ tip }) => ({
    params: { tipId: tip.id },
    body: { hidden: false },
  }),
  "POST /api/v1/creators/phone/verify": ({ smsCode }) => ({ body: { code: smsCode } }),
  "GET /api/v1/creators/email/confirm": confirmation,
  "POST /api/v1/creators/email/confirm": confirmation,
  "GET /api/v1/creators/email/verify": confirmation,
  "POST /api/v1/creators/email/verify": confirmation,
  "GET /api/v1/unsubscribe": unsubscription,
  "POST /api/v1/unsubscribe": unsubscription,

  "GET /api/v1/analytics/totals": noInput,
  "GET /api/v1/analytics/timeseries": noInput,
  "GET /api/v1/analytics/top-supporters": noInput,
  "GET /api/v1/analytics/collaborators": noInput,
  "GET /api/v1/analytics/earnings": noInput,
  "GET /api/v1/analytics/recent": noInput,
  "GET /api/v1/analytics/export": noInput,

  "GET /api/v1/notifications": noInput,
  "POST /api/v1/notifications/read": ({ notifications }) => ({
    body: { notificationIds: notifications.map(({ id }) => id) },
  }),
  "GET /api/v1/notifications/preferences": noInput,
  "PATCH /api/v1/notifications/preferences": () => ({ body: { ...preferences, preferences } }),
  "GET /api/v1/notifications/digest": noInput,

  "GET /api/v1/webhooks": noInput,
  "POST /api/v1/webhooks": ({ webhook }) => ({ body: { url: webhook.url } }),
  "PATCH /api/v1/webhooks/:id": ofWebhook({ enabled: false }),
  "DELETE /api/v1/webhooks/:id": ofWebhook(),
  "POST /api/v1/webhooks/:id/secret": ofWebhook({}),
  "POST /api/v1/webhooks/:id/ping": ofWebhook(),
  "GET /api/v1/webhooks/:id/deliveries": ofWebhook(),
  "GET /api/v1/webhooks/:id/undelivered": ofWebhook(),
  "POST /api/v1/webhooks/:id/deliveries/resend": ofWebhook({ since: "2020-01-01" }),
  "POST /api/v1/webhooks/:id/deliveries/:deliveryId/resend": ofAttempt,
  "GET /api/v1/webhooks/:id/deliveries/:deliveryId": ofAttempt,

  ...merchantExamples,
  ...mandateExamples,

  "GET /api/admin/deliveries": () => ({ query: { status: "pending" } }),
  "POST /api/admin/deliveries/requeue": () => ({ body: { operator: "Ada", all: true } }),
  "POST /api/admin/deliveries/:id/requeue": () => ({
    params: { id: "1-1" },
    body: { operator: "Ada" },
  }),
};
