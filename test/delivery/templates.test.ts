import { expect, it } from "vitest";
import { deliveryPolicies } from "../../src/app/products.ts";
import { readSettings } from "../../src/app/settings.ts";
import { expectStaysText, HOSTILE } from "../support/hostile.ts";

const policies = deliveryPolicies(readSettings({ APP_NAME: HOSTILE }));
const TIME = "2027-01-03T10:00:00.000Z";

/** The few fields that a wording computes with. Every other field, of any name, is hostile text. */
const computedWith = {
  invoice: { id: 1, status: HOSTILE, due_date: 1 },
  count: 2,
  amountRaw: "5",
  heldRaw: "5",
  totalRaw: "15",
  first: TIME,
  last: TIME,
  timestamp: TIME,
};

const payload = new Proxy(computedWith, {
  get: (known, field) =>
    ({ latest: [payload, payload], largest: payload, ...known })[field] ?? HOSTILE,
});

const templates = Object.entries(policies).flatMap(([product, policy]) =>
  Object.entries(policy.templates).map(([type, wording]) => [product, type, wording]),
);

it.each(templates)(
  "%s's %s keeps hostile text as text in every output",
  (_product, _type, wording) => {
    const notice = wording(payload);
    expect(JSON.stringify(notice)).toContain("<script>");
    expectStaysText(notice);
  },
);
