import { Keypair } from "@stellar/stellar-sdk/base";
import { afterAll, beforeAll, expect, it } from "vitest";
import { startSite } from "./site.ts";

const PATH = "/dashboard/settings/splits";
const stranger = () => Keypair.random().publicKey();

let site;
beforeAll(async () => {
  site = await startSite();
});
afterAll(() => site.close());

const shares = (page) =>
  page.getByLabel("Share").evaluateAll((fields) => fields.map(({ value }) => value));

/** The page goes on seeing the profile of this moment, as it does while the server is behind. */
async function freezeProfile(page, { token }) {
  const json = await site.expectOk("GET", "/creators/me", { token });
  await page.route("**/creators/me{,/splits}", (route) => route.fulfill({ json }));
}

async function addCollaborator(page, own, theirs) {
  await page.press("Add a collaborator");
  await page.getByLabel("Wallet", { exact: true }).last().fill(stranger());
  await page.getByLabel("Share").first().fill(own);
  await page.getByLabel("Share").last().fill(theirs);
}

it("starts from the chain when it is reopened just after a save", async () => {
  const owner = await site.person("quick");
  const page = await site.open(PATH, { as: owner, before: (tab) => freezeProfile(tab, owner) });
  await addCollaborator(page, "66.67", "33.33");
  site.chain.closeOnSend = false;
  await page.sign("Save splits");
  await expect.poll(() => site.chain.queue.isEmpty).toBe(false);
  await page.getByRole("link", { name: "Profile" }).click();
  await page.goBack();
  await page.shows("Confirming…");
  expect(await shares(page)).toEqual(["66.67", "33.33"]);

  site.chain.closeOnSend = true;
  site.chain.closeLedger();
  await page.shows("Saved on the network");
  await page.reload();
  await page.press("Save splits");
  await page.shows("Nothing has changed");
  expect(await shares(page)).toEqual(["66.67", "33.33"]);

  await page.setViewportSize({ width: 320, height: 700 });
  const isCut = (field) => field.scrollWidth > field.clientWidth;
  expect(await page.getByLabel("Share").last().evaluate(isCut)).toBe(false);
  await page.audit("splits-thirds");
});

it("says that it is saved only until the next edit", async () => {
  const page = await site.open(PATH, { as: await site.person("tidy") });
  await addCollaborator(page, "70", "30");
  await page.sign("Save splits");
  await page.shows("Saved on the network");
  await page.getByLabel("Share").first().fill("60");
  expect(await page.getByText("Saved on the network").count()).toBe(0);
});

it("does not undo a change that was made elsewhere during the edit", async () => {
  const owner = await site.person("twice");
  const [page, elsewhere] = [
    await site.open(PATH, { as: owner }),
    await site.open(PATH, { as: owner }),
  ];
  await addCollaborator(page, "50", "50");
  await addCollaborator(elsewhere, "90", "10");
  await elsewhere.sign("Save splits");
  await elsewhere.shows("Saved on the network");

  await page.press("Save splits");
  await page.shows("The splits were changed elsewhere");
  expect(await shares(page)).toEqual(["90", "10"]);
});

it("asks for no signature where the contract wants another account's", async () => {
  const owner = await site.person("former");
  const page = await site.open(PATH, { as: owner, before: (tab) => freezeProfile(tab, owner) });
  await addCollaborator(page, "50", "50");
  site.splitter.transferJar(owner.jarId, stranger());
  site.chain.closeLedger();
  await page.press("Save splits");
  await page.shows("This needs another account's signature");
});
