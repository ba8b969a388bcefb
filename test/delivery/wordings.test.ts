import { expect, it } from "vitest";
import { productVoices } from "../../src/app/products.ts";
import { readSettings } from "../../src/app/settings.ts";
import { expectStaysText, HOSTILE } from "../support/hostile.ts";

const voices = productVoices(readSettings({ APP_NAME: HOSTILE }));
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

const wordings = Object.entries(voices).flatMap(([product, voice]) =>
  Object.entries(voice.wordings).map(([type, wording]) => [product, type, wording]),
);

it.each(wordings)(
  "%s's %s keeps hostile text as text in every output",
  (_product, _type, wording) => {
    const notice = wording(payload);
    expect(JSON.stringify(notice)).toContain("<script>");
    expectStaysText(notice);
  },
);
