import { contractId, httpUrl, integer, listOf, oneOf, text } from "../values.ts";

export const chain = {
  STELLAR_NETWORK: oneOf("testnet", "mainnet", "local")
    .prefault("testnet")
    .describe("`testnet`, `mainnet` or `local`. Sets the defaults of the next three."),
  SOROBAN_RPC_URL: listOf(httpUrl)
    .optional()
    .describe("Stellar RPC. List several, with commas, for failover. Required on Mainnet."),
  NETWORK_PASSPHRASE: text.optional().describe("The network's passphrase."),
  USDC_CONTRACT_ID: contractId
    .optional()
    .describe("The token that totals count. Default: the network's USDC."),
  TIP_SPLITTER_CONTRACT_ID: contractId
    .optional()
    .describe("The tip-splitter contract to follow. Turns tips on."),
  INDEXER_START_LEDGER: integer(0)
    .prefault("0")
    .describe("Where a first run starts; 0 is the oldest ledger that the node has."),
  INDEXER_POLL_INTERVAL_MS: integer(1)
    .optional()
    .describe(
      "A fixed time from one poll to the next once caught up. Default: when a ledger is due, and 250 on a `local` network.",
    ),
  INDEXER_POLL_LIMIT: integer(1, 10000).prefault("2000").describe("Events per page."),
  INDEXER_RPC_TIMEOUT_MS: integer(1).prefault("15000").describe("The deadline of one RPC call."),
};
