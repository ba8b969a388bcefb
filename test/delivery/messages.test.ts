import { createHash } from "node:crypto";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { renderDiscord } from "../../src/delivery/messages/discord.ts";
import { renderEmail } from "../../src/delivery/messages/email.ts";
import { PAGE_CSP, renderPage } from "../../src/delivery/messages/page.ts";
import { renderSms } from "../../src/delivery/messages/sms.ts";
import { expectStaysText, HOSTILE } from "../support/hostile.ts";

const appName = "Ledgerbell";
const tip = {
  subject: "You got 2.50 USDC",
  paragraphs: ["Someone tipped you."],
  quote: "Great set!\nPlay it again",
  facts: [
    ["Amount", "2.50 USDC"],
    ["From", "GABC"],
  ],
  link: { label: "See your tips", url: "https://app.example/tips?a=1&b=2" },
};

function filledWith(text) {
  const link = { label: text, url: `https://app.example/${text}` };
  const facts = Array(30).fill([text, text]);
  return { subject: text, paragraphs: [text, text], quote: text, facts, link, brief: text };
}

describe("every output", () => {
  it.each([
    ["hostile text", HOSTILE],
    ["hostile text past every limit", HOSTILE.repeat(30)],
    ["backslashes that a cut would part", "\\".repeat(5000)],
    ["emoji that a cut would part", "🎉".repeat(3000)],
    ["nothing", ""],
  ])("keeps %s as text", (_case, text) => {
    expectStaysText(filledWith(text));
    expectStaysText({ ...filledWith(text), brief: undefined });
  });

  it("keeps any mix of markup as text", () => {
    const unit = fc.constantFrom(...HOSTILE, "1. ", "://", "...", "🎉");
    const text = fc.string({ unit, maxLength: 300, size: "max" });
    const notice = fc.record({
      subject: text,
      paragraphs: fc.array(text, { maxLength: 3 }),
      quote: text,
      facts: fc.array(fc.tuple(text, text), { maxLength: 3 }),
    });
    fc.assert(fc.property(notice, expectStaysText), { seed: 4, numRuns: 100 });
  });

  it.each(["javascript:alert(1)", " JaVa\nScRiPt:alert(1)", "data:text/html,x", "//app.example"])(
    "leaves out a link to %j",
    (url) => {
      const linked = { ...tip, link: { label: "Open", url } };
      const bare = { ...tip, link: undefined };
      for (const render of [renderEmail, renderPage, renderDiscord]) {
        expect(render(linked, { appName, unsubscribeUrl: url })).toEqual(render(bare, { appName }));
      }
    },
  );
});

describe("a mail", () => {
  const email = renderEmail(tip, { appName, unsubscribeUrl: "https://app.example/u/1" });

  it("says everything in its text part", () => {
    expect(email.subject).toBe(tip.subject);
    expect(email.text.split("\n\n")).toEqual([
      "You got 2.50 USDC",
      "Someone tipped you.",
      "> Great set!\n> Play it again",
      "Amount: 2.50 USDC\nFrom: GABC",
      "See your tips:\nhttps://app.example/tips?a=1&b=2",
      "-- \nSent by Ledgerbell.\nUnsubscribe: https://app.example/u/1\n",
    ]);
  });

  it("has a hidden preview and both links in its HTML, and loads nothing", () => {
    expect(email.html).toMatch(/display:none[^>]*>Someone tipped you\. Great set! Play it again/);
    expect(email.html.match(/(?<=href=")[^"]+/g)).toEqual([
      "https://app.example/tips?a=1&amp;b=2",
      "https://app.example/u/1",
    ]);
    expect(email.html).not.toMatch(/src=|url\(|<link/);
  });

  it("offers no unsubscribe without a URL", () => {
    expect(JSON.stringify(renderEmail(tip, { appName }))).not.toContain("Unsubscribe");
  });
});

describe("a text", () => {
  it("is the subject and the facts", () => {
    expect(renderSms(tip)).toBe("You got 2.50 USDC. Amount: 2.50 USDC. From: GABC");
  });

  it("is the brief where there is one, on one line", () => {
    expect(renderSms({ ...tip, brief: "Your code:\r\n123\u0007456" })).toBe("Your code: 123456");
  });
});

describe("a Discord alert", () => {
  const embedOf = (notice) => JSON.parse(renderDiscord(notice, { appName })).embeds[0];

  it("is one embed", () => {
    expect(embedOf(tip)).toMatchObject({
      title: tip.subject,
      url: tip.link.url,
      description: "Someone tipped you.\n\n> Great set!\n> Play it again",
      fields: tip.facts.map(([name, value]) => ({ name, value })),
      footer: { text: appName },
    });
  });

  it("shows a masked link and a mention as they were typed", () => {
    const paragraphs = ["[free](https://evil.example) @here"];
    expect(embedOf({ subject: "Tip", paragraphs }).description).toBe(
      "\\[free\\](https:\u200b//evil.example) @\u200bhere",
    );
  });
});

describe("a page", () => {
  it("has a form only with a button, which posts to the page's own URL", () => {
    expect(renderPage(tip, { appName })).not.toContain("<form");
    expect(renderPage(tip, { appName, button: "Confirm" })).toContain(
      '<form method="post"><button>Confirm</button></form>',
    );
  });

  it("has exactly the styles that its policy allows", () => {
    const page = renderPage(tip, { appName });
    const css = /<style>(.*)<\/style>/s.exec(page)[1];
    expect(PAGE_CSP).toContain(`'sha256-${createHash("sha256").update(css).digest("base64")}'`);
    expect(page).not.toContain("style=");
  });
});
