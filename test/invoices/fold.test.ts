import fc from "fast-check";
import { expect, test } from "vitest";
import { DAY, SECOND } from "../../src/platform/clock.ts";
import { ContractError } from "../../src/sandbox/chain/contract.ts";
import { BUYER, CO_FUNDER, FREELANCER, FUNDER, PAYER, useWorlds } from "./world.ts";

const newWorld = useWorlds();
const INVOICES = 4;

const firstGeneration = {
  fundPart: (contract, id, who) => contract.fund(id, who, 30n),
  fund: (contract, id, who) => contract.fund(id, who),
  pay: (contract, id) => contract.pay(id),
  claimDefault: (contract, id) => contract.claimDefault(id, contract.get(id).funders[0]),
  transfer: (contract, id, who) => contract.transfer(id, who),
};
const calls = {
  ...firstGeneration,
  payPart: (contract, id) => contract.pay(id, 10n),
  update: (contract, id) => contract.update(id, { amount: 120n, discountRate: 450 }),
  changeToken: (contract, id) => contract.changeToken(id, contract.contractId),
  transferPosition: (contract, id, who) => contract.transferPosition(id, who),
  dispute: (contract, id) => contract.dispute(id),
  uphold: (contract, id) => contract.resolveDispute(id, { upheld: true }),
  reject: (contract, id) => contract.resolveDispute(id, { upheld: false }),
  appeal: (contract, id) => contract.appeal(id),
  resolveAppeal: (contract, id) => contract.resolveAppeal(id, { upheld: true }),
  cancel: (contract, id) => contract.cancel(id),
  expire: (contract, id) => contract.expire(id),
};

const TRIGGERS = {
  ...{ fund: "funded", fundPart: "funded", pay: "paid", payPart: "paid" },
  ...{ claimDefault: "defaulted", dispute: "disputed" },
};

const stories = (generation) =>
  fc.array(
    fc.record({
      // Funding comes more often, since most calls need a funded invoice.
      call: fc.constantFrom(
        "fund",
        "fundPart",
        ...Object.keys(generation === 1 ? firstGeneration : calls),
      ),
      id: fc.integer({ min: 1, max: INVOICES }),
      who: fc.constantFrom(FUNDER, CO_FUNDER, BUYER, PAYER, FREELANCER),
      wait: fc.constantFrom(0, 0, 5 * SECOND, 2 * DAY),
      follow: fc.nat(7).map((n) => n === 0),
    }),
    { minLength: 40, maxLength: 80 },
  );

/** Answers what the parties should hear, by the contract's own state after the call. */
function play({ contract }, { call, id, who }) {
  try {
    calls[call](contract, id, who);
  } catch (error) {
    if (error instanceof ContractError) return [];
    throw error;
  }
  const invoice = contract.get(id);
  const isAnnounced = TRIGGERS[call] === invoice.status.toLowerCase();
  return isAnnounced ? noticesOf(`invoice_${TRIGGERS[call]}`, invoice) : [];
}

function noticesOf(type, { id, freelancer, payer, funders, ...state }) {
  const invoice = {
    ...{ id, freelancer, payer, amount: String(state.amount), due_date: state.dueDate },
    ...{ discount_rate: state.discountRate, status: state.status },
    ...{ funder: state.funder, funded_at: state.fundedAt },
  };
  const recipients = [...new Set([freelancer, payer, ...funders])];
  return recipients.map((recipient) => ({ type, recipient, body: { invoice } }));
}

function stateOf(invoice) {
  const { id, freelancer, payer, token, amount, dueDate, discountRate, status } = invoice;
  const { funder, fundedAt, amountFunded, amountPaid } = invoice;
  const terms = { freelancer, payer, token, amount, dueDate, discountRate };
  return { id, ...terms, status, funder, fundedAt, amountFunded, amountPaid };
}

const byRecipient = (notices) => notices.toSorted((a, b) => a.recipient.localeCompare(b.recipient));

test.each([1, 2, 3])(
  "generation %i: state and notices agree with the contract",
  async (generation) => {
    // The first generation's payloads rest on reads, which only a page's own events can rewind.
    const pageSizes = fc.constantFrom(...(generation === 1 ? [100] : [1, 3, 100]));
    const property = fc.asyncProperty(stories(generation), pageSizes, async (story, pageSize) => {
      const world = await newWorld({ generation, pageSize });
      const ids = Array.from({ length: INVOICES }, () => world.submit({ amount: 100n }));
      const expected = ids.flatMap((id) => noticesOf("invoice_submitted", world.contract.get(id)));
      for (const step of story) {
        if (step.wait > 0) world.pass(step.wait);
        expected.push(...play(world, step));
        if (step.follow) await world.follow();
      }
      await world.follow();

      expect(byRecipient(await world.news())).toMatchObject(byRecipient(expected));
      for (const id of ids) {
        const [ours, theirs] = [await world.invoice(id), world.contract.get(id)];
        expect(stateOf(ours)).toEqual(stateOf(theirs));
        expect(ours.funders.toSorted()).toEqual(theirs.funders.toSorted());
      }
    });
    await fc.assert(property, { seed: 5, numRuns: 10, endOnFailure: true });
  },
);

test.each([1, 2, 3])(
  "generation %i: joining at any point ends in its state",
  async (generation) => {
    const property = fc.asyncProperty(stories(generation), fc.nat(30), async (story, joinAt) => {
      const world = await newWorld({ generation, pageSize: 2 });
      const ids = Array.from({ length: INVOICES }, () => world.submit({ amount: 100n }));
      const expected = [];
      for (const [index, step] of story.entries()) {
        world.pass(5 * SECOND + step.wait);
        if (index === joinAt) {
          world.chain.skipLedgers(1);
          world.chain.forgetBefore(world.chain.latestLedger);
        }
        const notices = play(world, step);
        if (index >= joinAt) expected.push(...notices);
      }
      await world.follow();
      await world.find();

      const toPayer = (notices) =>
        notices
          .filter(({ recipient }) => recipient === PAYER)
          .map(({ type, body: { invoice } }) => [
            type,
            invoice.id,
            invoice.status,
            invoice.funded_at,
          ]);
      expect(toPayer(await world.news())).toEqual(toPayer(expected));
      for (const id of ids) {
        expect(stateOf(await world.invoice(id))).toEqual(stateOf(world.contract.get(id)));
      }
    });
    await fc.assert(property, { seed: 5, numRuns: 10, endOnFailure: true });
  },
);
