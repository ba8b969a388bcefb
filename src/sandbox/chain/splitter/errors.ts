import { ContractError } from "../contract.ts";

const CODES = {
  JarExists: 2,
  JarNotFound: 3,
  InvalidSplits: 4,
  InvalidAmount: 5,
  TooManyRecipients: 6,
  DuplicateRecipient: 7,
  MessageTooLong: 8,
  InvalidJarId: 9,
  SplitsEmpty: 10,
  SplitOutOfRange: 11,
  SplitSumNot100Pct: 12,
  // The token's own code, which surfaces when a transfer reverts the tip.
  TrustlineMissing: 13,
  RecurringNotFound: 16,
  InvalidPeriod: 17,
  NothingHeld: 18,
  InsufficientBalance: 22,
  NotDue: 23,
  InsufficientAllowance: 24,
  AmountZero: 25,
  AmountNegative: 26,
  SplitAmountTooSmall: 27,
  AmountOverflow: 28,
  NoFundsMoved: 30,
  JarIdInUse: 34,
  FeeTooHigh: 35,
  InvalidMessage: 36,
  BatchEmpty: 37,
  BatchTooLarge: 38,
  NotAuthorized: 44,
  SameOwner: 45,
  JarChanged: 48,
};

export type Reason = keyof typeof CODES;

export function refusal(reason: Reason): ContractError {
  return new ContractError(CODES[reason]);
}
