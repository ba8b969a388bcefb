import { randomBytes } from "node:crypto";
import { Keypair } from "@stellar/stellar-sdk";

export const SLUG = "demo";
export const JAR_ID = `@${SLUG}`;

/** Who plays in the demo. Each run has its own. */
export interface Cast {
  creator: Keypair;
  collaborator: string;
  supporters: string[];
  /** Pays the fees of collecting recurring charges. */
  collector: Keypair;
  adminToken: string;
}

export function anybody(): string {
  return Keypair.random().publicKey();
}

export function newCast(): Cast {
  return {
    creator: Keypair.random(),
    collaborator: anybody(),
    supporters: Array.from({ length: 8 }, anybody),
    collector: Keypair.random(),
    adminToken: randomBytes(16).toString("hex"),
  };
}
