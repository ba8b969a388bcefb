import { hash, xdr } from "@stellar/stellar-sdk";
import type { LedgerRange } from "./ledger-range.ts";

export const PROTOCOL_VERSION = 27;

const NO_HASH = new Uint8Array(32);

/** Header and metadata hold the sequence and close time; the rest is there so that they decode. */
export function getLatestLedger({ latestLedger, latestLedgerCloseTime }: LedgerRange): object {
  const header = ledgerHeader(latestLedger, BigInt(latestLedgerCloseTime));
  const id = new xdr.Hash(hash(header.toXdr()));
  const metadata = new xdr.LedgerCloseMetaV0({
    ledgerHeader: new xdr.LedgerHeaderHistoryEntry({
      hash: id,
      header,
      ext: xdr.LedgerHeaderHistoryEntryExt.v0(),
    }),
    txSet: new xdr.TransactionSet({ previousLedgerHash: NO_HASH, txs: [] }),
    txProcessing: [],
    upgradesProcessing: [],
    scpInfo: [],
  });
  return {
    id: id.toXdr("hex"),
    protocolVersion: PROTOCOL_VERSION,
    sequence: latestLedger,
    closeTime: latestLedgerCloseTime,
    headerXdr: header.toXdr("base64"),
    metadataXdr: xdr.LedgerCloseMeta.v0(metadata).toXdr("base64"),
  };
}

function ledgerHeader(ledgerSeq: number, closeTime: bigint): xdr.LedgerHeader {
  return new xdr.LedgerHeader({
    ledgerVersion: PROTOCOL_VERSION,
    previousLedgerHash: NO_HASH,
    scpValue: new xdr.StellarValue({
      txSetHash: NO_HASH,
      closeTime,
      upgrades: [],
      ext: xdr.StellarValueExt.stellarValueBasic(),
    }),
    txSetResultHash: NO_HASH,
    bucketListHash: NO_HASH,
    ledgerSeq,
    totalCoins: 0n,
    feePool: 0n,
    inflationSeq: 0,
    idPool: 0n,
    baseFee: 100,
    baseReserve: 5_000_000,
    maxTxSetSize: 1000,
    skipList: [NO_HASH, NO_HASH, NO_HASH, NO_HASH],
    ext: xdr.LedgerHeaderExt.v0(),
  });
}
