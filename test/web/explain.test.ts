import { expect, it } from "vitest";
import { contractRefusal, walletComplaint } from "../../web/wallet/explain.ts";

function report(code, ...contracts) {
  const error = `Error(Contract, #${code})`;
  const log = contracts.map((id) => `[Diagnostic Event] contract:${id}, topics:[error, ${error}]`);
  return [`HostError: ${error}`, ...log].join("\n");
}

it("tells the token's error numbers from the splitter's", () => {
  expect(contractRefusal(report(13, "CSPLITTER"), "CTOKEN")).toMatchObject({
    reason: "contract",
    code: 13,
    message: expect.stringContaining("smallest tip"),
  });
  expect(contractRefusal(report(13, "CSPLITTER", "CTOKEN"), "CTOKEN")).toMatchObject({
    reason: "no-trustline",
    code: undefined,
  });
});

it("names an error that it has no words for", () => {
  expect(contractRefusal(report(99, "CSPLITTER"), "CTOKEN").message).toContain("number 99");
});

it("does not blame the contract for a failure of the node's own", () => {
  expect(contractRefusal("preflight queue full", "CTOKEN").reason).toBe("network");
});

it("tells a visitor's refusal from a wallet's failure", () => {
  const thrown = [{ message: "User declined access" }, new Error("Locked"), undefined];
  expect(thrown.map((each) => walletComplaint(each).reason)).toEqual([
    "refused",
    "wallet",
    "wallet",
  ]);
});
