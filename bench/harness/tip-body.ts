/** A webhook body of the size and shape that a tip has. */
export function tipBody(n: number): string {
  return JSON.stringify({
    event: "tip.received",
    jarId: "@creator",
    from: "GBBD47IF6LWK7P7MDEVSCWR7DPUWV3NY3DTQEVFL4NAT4AQH3ZLLFLA5",
    amount: "2.50",
    amountRaw: "25000000",
    message: `Thank you for episode ${n}!`,
    ledger: 1_000_000 + n,
    timestamp: "2027-01-01T00:00:00.000Z",
    txHash: n.toString(16).padStart(64, "f"),
    id: `${String(n).padStart(19, "0")}-0000000000`,
  });
}
