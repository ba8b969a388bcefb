import { afterAll, expect, it } from "vitest";
import { ADMIN, newAddress, startInvoices } from "../invoices/product.ts";
import { fingerprinter } from "../support/fingerprint.ts";
import { operationOf } from "../support/openapi.ts";
import { startReceiver } from "../support/receiver.ts";
import { routeTable } from "../support/traffic.ts";
import { everyFlaw, placesOf, spoil } from "./spoil.ts";

const app = await startInvoices({ INVOICES_MAX_SUBSCRIPTIONS: "1000" });
afterAll(() => app.close());
const fingerprint = await fingerprinter(app.db);
const routes = (await routeTable(app.server)).filter(({ url }) =>
  /^\/api\/invoices\/(?!health|confirm)/.test(url),
);

/** A request with a good value in each of `places`. */
async function goodRequest(places) {
  const address = newAddress();
  const { id } = await app.subscribe(address, "webhook", (await startReceiver()).url);
  const values = {
    ...{ id, address, stellar_address: address, code: "123456" },
    ...{ channel: "email", destination: "ada@example.com", triggers: ["invoice_paid"] },
    ...{ enabledChannels: ["email"], frequency: "daily" },
    switchChannels: { sms: true },
    quietHours: { startHour: 22, endHour: 7, timezone: "Europe/Lisbon" },
    triggerPreferences: [{ trigger: "invoice_paid", enabled: true, channels: ["sms"] }],
  };
  const names = places.filter(([part]) => part === "body").map(([, name]) => name);
  const body = Object.fromEntries(names.map((name) => [name, values[name]]));
  return { params: { id, address, logId: 2 }, body: names.length > 0 ? body : undefined };
}

it.for(routes.map((route) => [route.name, route]))(
  "%s refuses clearly and changes nothing, or succeeds",
  async ([, route]) => {
    const places = placesOf(route, operationOf(app.server.swagger(), route));
    const request = await goodRequest(places);
    let before;
    for (const flaw of everyFlaw(route, places)) {
      const options = spoil(route, request, flaw);
      options.headers.authorization ??= `Bearer ${ADMIN}`;
      before ??= await fingerprint();
      const answer = await app.server.inject(options);
      const story = `${options.url.slice(0, 200)} ${JSON.stringify(flaw).slice(0, 200)}`;
      expect(answer.statusCode, `${story}\n${app.logLines.at(-1)}`).toBeLessThan(500);
      if (answer.statusCode < 400) {
        before = undefined;
        continue;
      }

      expect(await fingerprint(), story).toEqual(before);
      // A path that is empty or cannot be decoded reaches no route, and so gets the server's own error.
      if (flaw.place?.[0] === "params" && (flaw.escape || flaw.json === '""')) continue;
      const isAboutField = answer.statusCode === 400 && flaw.place && !route.url.includes(":token");
      const named = isAboutField && !route.url.endsWith("/confirm") ? flaw.place[1] : " ";
      expect(answer.json().error, story).toContain(named);
    }
  },
);
