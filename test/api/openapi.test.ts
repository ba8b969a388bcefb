import { Validator } from "@seriousme/openapi-schema-validator";
import { afterAll, beforeAll, expect, it } from "vitest";
import { z } from "zod";
import { jsonSchema } from "../../src/platform/http/openapi/json-schema.ts";
import { newContractId } from "../invoices/product.ts";
import { startApp } from "../support/app.ts";
import { departureFrom, operationOf } from "../support/openapi.ts";
import { routeTable } from "../support/traffic.ts";

/** Routes that are no part of the API: CORS preflights, and the reference's own files. */
const NOT_API = /^OPTIONS \*$|^GET \/api\/docs/;

let app, document;
beforeAll(async () => {
  app = await startApp({ METRICS_ENABLED: "true", NOTIFICATIONS_CONTRACT_ID: newContractId() });
  document = await app.expectOk("GET", "/openapi.json");
});
afterAll(() => app.close());

it("is a valid OpenAPI 3.0.3 document, with a name of its own for each operation", async () => {
  expect(document.openapi).toBe("3.0.3");
  expect(await new Validator().validate(structuredClone(document))).toEqual({ valid: true });

  const ids = Object.values(document.paths).flatMap((path) =>
    Object.values(path).map(({ operationId }) => operationId),
  );
  expect(ids).toContain("deleteWebhooksById");
  expect(ids).toEqual([...new Set(ids)]);
});

it("describes every route, with a summary, a tag and its successful answer", async () => {
  const routes = (await routeTable(app.server)).filter(
    ({ name, schema }) => !NOT_API.test(name) && !schema?.hide,
  );
  const lacking = routes.filter((route) => {
    const { summary, tags } = operationOf(document, route) ?? {};
    const statuses = Object.keys(route.schema?.response ?? {});
    return !summary || !tags?.length || !statuses.some((status) => status < "400");
  });
  expect(routes.length).toBeGreaterThan(10);
  expect(lacking.map(({ name }) => name)).toEqual([]);
});

it("shows credentials, errors, limits and amounts as a client meets them", () => {
  const { security, responses } = document.paths["/api/v1/analytics/totals"].get;
  expect(security).toEqual([{ session: [] }]);
  expect(document.components.securitySchemes.session.scheme).toBe("bearer");
  expect(Object.keys(responses)).toEqual(expect.arrayContaining(["200", "401", "429"]));
  const { properties } = responses[200].content["application/json"].schema;
  expect(properties.totalAmountRaw.type).toBe("string");

  const verify = document.paths["/api/v1/auth/verify"].post;
  expect(verify.security).toBeUndefined();
  expect(verify.requestBody.required).toBe(true);
  expect(verify.responses[429].description).toContain("AUTH_RATE_LIMITED");
  expect(document.paths["/api/v1/webhooks/{id}/secret"].post.requestBody.required).toBe(false);
  expect(document.paths["/api/v1/health"].get.responses[429]).toBeUndefined();
});

it("admits null in a nullable enum or union", () => {
  expect(jsonSchema(z.enum(["a"]).nullable()).enum).toEqual(["a", null]);
  expect(jsonSchema(z.union([z.string(), z.int()]).nullable()).anyOf).toContainEqual({
    type: "string",
    nullable: true,
    enum: [null],
  });
});

it.each([
  [200, { status: "ok", ts: "yesterday" }, /ts must match/],
  [200, { status: "ok" }, /required property 'ts'/],
  [201, {}, /status is not documented/],
  [400, { error: "No." }, /error must be object/],
])("would notice a %i answer of %j", (status, body, fault) => {
  const route = { method: "GET", url: "/api/v1/health" };
  const answer = { ...route, status, type: "application/json", payload: JSON.stringify(body) };
  expect(departureFrom(document)(answer)).toMatch(fault);
});

it("serves a reference that loads everything from this origin", async () => {
  const get = (path) => app.request("GET", path, { root: true });
  const page = await get("/api/docs");
  expect(page.headers["content-security-policy"]).toContain("default-src 'self'");

  const files = [...page.text.matchAll(/(?:src|href)="([^"]+)"/g)].map(([, path]) => path);
  expect(files).toContain("/api/docs/static/swagger-ui-bundle.js");
  for (const file of files) expect((await get(file)).status, file).toBe(200);
  expect((await get("/api/docs/json")).body).toEqual(document);
});
