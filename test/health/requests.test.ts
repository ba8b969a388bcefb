import { sql } from "kysely";
import { afterAll, expect, it } from "vitest";
import { MINUTE } from "../../src/platform/clock.ts";
import { ADMIN_TOKEN } from "../admin/world.ts";
import { newAddress, startInvoices } from "../invoices/product.ts";
import { shown, WATCHED } from "./shown.ts";

const app = await startInvoices(WATCHED);
afterAll(() => app.close());

it("is red while requests fail on an error that no other check sees", async () => {
  const read = () => app.call("GET", `/preferences/${newAddress()}`, { token: ADMIN_TOKEN });
  await sql`alter table preferences rename quiet_hours to misplaced`.execute(app.db);
  expect((await read()).status).toBe(500);
  expect(await shown(app, "requests")).toMatch(/^ok/);
  await read();
  await read();
  await sql`alter table preferences rename misplaced to quiet_hours`.execute(app.db);
  await expect.poll(() => shown(app, "requests")).toMatch(/^fault: .*GET \S*preferences\/:address/);

  app.clock.advance(5 * MINUTE);
  expect(await shown(app, "requests")).toMatch(/^ok/);
});

it("shows a mail provider that fails confirmations, with nothing else to send", async () => {
  const ada = await app.party();
  const ask = async (name) => (await ada.subscribe("email", `${name}@example.com`)).status;
  app.providers.resend.fail({ status: 500, body: {} });
  expect(await ask("first")).toBe(502);
  expect(await shown(app, "email")).toMatch(/^ok/);
  // Two more, since a new hour may have begun.
  expect([await ask("second"), await ask("third")]).toEqual([502, 502]);
  expect(await shown(app, "email")).toMatch(/^fault: The provider has refused/);
  expect(await shown(app, "requests")).toMatch(/^ok/);

  app.providers.resend.recover();
  expect(await ask("fourth")).toBe(201);
  expect(await shown(app, "email")).toMatch(/^ok/);
});
