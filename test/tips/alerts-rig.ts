import { afterAll, beforeAll, beforeEach } from "vitest";
import { DAY, HOUR } from "../../src/platform/clock.ts";
import { startApp } from "../support/app.ts";
import { startProviders } from "../support/providers.ts";
import { testWallet } from "../support/wallet.ts";

const never = new AbortController().signal;

export const linkIn = (mail) => new URL(/https?:\S+token=\S+/.exec(mail.text)[0]);

/** One app with mail and SMS for the file. Each test starts at noon UTC on a new day. */
export function alertsRig(overrides = {}) {
  let creators = 0;
  const rig = {
    app: undefined,
    providers: undefined,

    /** Moves to the next time that it is this hour in UTC. */
    goTo(hour: number) {
      rig.app.clock.advance(DAY - ((rig.app.clock().getTime() - hour * HOUR) % DAY));
    },

    /** A creator with confirmed destinations on the channels named. */
    async creator(...channels: string[]) {
      const { app, providers } = rig;
      const n = ++creators;
      const creator = await app.creator(`maker${n}`);
      const email = `maker${n}@mail.example`;
      const phone = `+1415555${String(n).padStart(4, "0")}`;
      const call = (method, path, body?) =>
        app.request(method, path, { token: creator.token, body });
      if (channels.includes("email")) {
        await call("PATCH", "/creators/me", { email });
        await app.expectOk("GET", `/creators/email/verify${linkIn(providers.mails.pop()).search}`);
      }
      if (channels.includes("sms")) {
        await call("PATCH", "/creators/me", { phone });
        const body = { code: providers.texts.pop().body.slice(0, 6) };
        await app.expectOk("POST", "/creators/phone/verify", { token: creator.token, body });
      }
      return {
        ...creator,
        email,
        phone,
        call,
        prefer: (body) =>
          app.expectOk("PATCH", "/notifications/preferences", { token: creator.token, body }),
        mails: () => providers.mails.filter(({ to }) => [to].flat().includes(email)),
        texts: () => providers.texts.filter(({ to }) => to === phone),
        async tip(count = 1, more = {}) {
          const from = testWallet().address;
          for (let n = 0; n < count; n++) {
            app.splitter.tip({ from, jarId: creator.jarId, amount: 10_000_000n, ...more });
          }
          await app.index();
        },
      };
    },

    /** Sends what is due, digests included. */
    async settle() {
      await rig.app.deliver();
      for (const sender of rig.app.jobs("digest")) await sender.runOnce(never);
      await rig.app.deliver();
    },
  };

  beforeAll(async () => {
    rig.providers = await startProviders();
    rig.app = await startApp({ JWT_EXPIRES_IN: "1y", ...rig.providers.settings, ...overrides });
  });
  beforeEach(() => {
    rig.providers.reset();
    rig.goTo(12);
  });
  afterAll(async () => {
    await rig.app.close();
    await rig.providers.close();
  });
  return rig;
}
