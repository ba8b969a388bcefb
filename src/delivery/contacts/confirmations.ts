import { randomUUID } from "node:crypto";
import { z } from "zod";
import { DAY, HOUR, later, MINUTE, unixSeconds, type Clock } from "../../platform/clock.ts";
import type { Settings } from "../../platform/config/settings.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import { isSameSecret } from "../../platform/http/bearer.ts";
import type { Vault } from "../../platform/secrets/vault.ts";
import type { Outcome } from "../channel.ts";
import type { Mailer } from "../channels/email/mailer.ts";
import type { Texter } from "../channels/sms/texter.ts";
import { deleteEndpoint, lockRecipient, type Recipient } from "../endpoints/endpoints.ts";
import { ProviderState } from "../provider-state.ts";
import { drawQuotas } from "../quotas.ts";
import { guessingLimits, sendingLimits, spend, type Requester } from "./limits.ts";
import type { Signer } from "./signer.ts";
import { confirmationCode, confirmationLink, whyNotSent } from "./wording.ts";

export interface Contact extends Recipient {
  channel: "email" | "sms";
  address: string;
}

/** How one product's addresses and numbers are confirmed. */
export interface ContactRules {
  product: string;
  /** What its tokens say that they are for. */
  purpose: string;
  /** Where the link in a mail leads. */
  path: string;
  /** A route for programs, where a GET confirms too. No mail may name it. */
  apiPath?: string;
  /** A recipient has one destination on each channel, so confirming a new one replaces it. */
  onePerChannel?: boolean;
  /** Whether the recipient has done something on chain, which a free new wallet has not. */
  isEstablished: (db: Db, recipient: string) => Promise<boolean>;
}

interface Parts {
  db: Db;
  clock: Clock;
  vault: Vault;
  settings: Settings;
  signer: Signer;
  mailer: Mailer | undefined;
  texter: Texter | undefined;
}

const LINK_LIFETIME = DAY;
/** A code is good in the period in which it was made, and in the next. */
const CODE_PERIOD = 10 * MINUTE;

/** Makes sure that an address or number wants our messages, before any other goes to it. */
export class Confirmations {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Sends a link or a code at once, and throws an `ApiError` if that fails. It stores no contact. */
  async ask(contact: Contact, rules: ContactRules): Promise<void> {
    const { db, clock, signer, settings } = this.#parts;
    const prefix = contact.channel.toUpperCase();
    const send = contact.channel === "email" ? this.#linkSender(rules) : this.#codeSender();
    if (!send) {
      const message = `This server is not set up to send ${prefix === "SMS" ? "texts" : "email"}.`;
      throw new ApiError(503, `${prefix}_DELIVERY_UNAVAILABLE`, message);
    }
    const limits = sendingLimits(signer, await this.#requester(contact, rules), settings);
    await spend(db, limits, clock(), `${prefix}_VERIFICATION_RATE_LIMITED`);
    const outcome = await send(contact);
    await this.#showInHealth(contact, outcome);
    if (outcome.verdict.kind === "delivered") return;
    throw new ApiError(502, `${prefix}_DELIVERY_FAILED`, whyNotSent(contact.address, outcome));
  }

  /** False for a link that is forged, expired or used, or whose address has since been replaced. */
  async confirmByLink(token: string, rules: ContactRules): Promise<boolean> {
    const shape = z.object({
      purpose: z.literal(rules.purpose),
      sub: z.string(),
      email: z.string(),
      exp: z.number().gt(unixSeconds(this.#parts.clock())),
    });
    const claims = this.#parts.signer.open(token, shape);
    if (!claims) return false;
    const who = { product: rules.product, recipient: claims.sub };
    return this.#confirm({ ...who, channel: "email", address: claims.email }, rules);
  }

  async confirmByCode(contact: Contact, code: string, rules: ContactRules): Promise<boolean> {
    const { db, clock, signer } = this.#parts;
    const now = clock();
    const limits = guessingLimits(signer, await this.#requester(contact, rules));
    await spend(db, limits, now, "SMS_VERIFICATION_RATE_LIMITED");
    const valid = [now, later(now, -CODE_PERIOD)].map((time) => this.#codeAt(contact, time));
    return valid.some((each) => isSameSecret(code, each)) && this.#confirm(contact, rules);
  }

  async #requester(contact: Contact, rules: ContactRules): Promise<Requester> {
    const isEstablished = await rules.isEstablished(this.#parts.db, contact.recipient);
    return { ...contact, isNewcomer: !isEstablished };
  }

  /** Nothing else is sent until someone has confirmed, so a wrong key would show nowhere else. */
  async #showInHealth({ channel }: Contact, outcome: Outcome): Promise<void> {
    // Anyone can enter a number in a country that the operator has left off on purpose.
    if (outcome.verdict.kind === "set-aside") return;
    const { db, clock } = this.#parts;
    const provider = new ProviderState(channel);
    const isDown = await isRepeatedOutage(db, channel, outcome, clock());
    provider.hear(
      isDown ? { ...outcome, verdict: { kind: "blocked", afterMs: 0 } } : outcome,
      clock(),
    );
    await provider.saveProblem(db, clock());
  }

  #linkSender({
    purpose,
    path,
  }: ContactRules): ((contact: Contact) => Promise<Outcome>) | undefined {
    const { mailer, signer, settings, clock } = this.#parts;
    if (!mailer) return undefined;
    return ({ recipient, address }) => {
      const exp = unixSeconds(later(clock(), LINK_LIFETIME));
      const token = signer.token({ sub: recipient, email: address, purpose, exp });
      const url = `${settings.API_BASE_URL}${path}?token=${token}`;
      const notice = confirmationLink(settings.APP_NAME, url);
      return mailer.send({ to: address, notice, key: randomUUID() });
    };
  }

  #codeSender(): ((contact: Contact) => Promise<Outcome>) | undefined {
    const { texter, settings, clock } = this.#parts;
    if (!texter) return undefined;
    return (contact) => {
      const notice = confirmationCode(settings.APP_NAME, this.#codeAt(contact, clock()));
      return texter.send({ to: contact.address, notice });
    };
  }

  #codeAt({ product, recipient, address }: Contact, time: Date): string {
    const period = Math.floor(time.getTime() / CODE_PERIOD);
    const digest = this.#parts.signer.digest("code", product, recipient, address, period);
    return String(digest.readUIntBE(0, 6) % 1_000_000).padStart(6, "0");
  }

  #confirm(contact: Contact, rules: ContactRules): Promise<boolean> {
    const { db, vault, clock } = this.#parts;
    return db.transaction().execute(async (tx) => {
      const endpoints = (await lockRecipient(tx, contact)).filter(
        ({ channel }) => channel === contact.channel,
      );
      const waiting = endpoints.filter(
        ({ confirmed, address }) => !confirmed && vault.open(address) === contact.address,
      );
      const [first] = waiting;
      if (!first) return false;

      // The endpoint in use takes the new address, and so keeps its queue and its pending digest.
      const inUse = rules.onePerChannel && endpoints.find(({ confirmed }) => confirmed);
      if (inUse) await deleteEndpoint(tx, first);
      await tx
        .updateTable("endpoints")
        .set({ address: first.address, confirmed: true, unsubscribedAt: null, updatedAt: clock() })
        .where("id", "in", inUse ? [inUse.id] : waiting.map(({ id }) => id))
        .execute();
      return true;
    });
  }
}

/** No retry of a confirmation is queued for health to see, so the second failure in an hour counts. */
async function isRepeatedOutage(
  db: Db,
  channel: Contact["channel"],
  { verdict, statusCode }: Outcome,
  now: Date,
): Promise<boolean> {
  // A mail server's 45x may concern one inbox alone.
  const isOutage = statusCode === null || statusCode === 421 || statusCode >= 500;
  if (verdict.kind !== "retry" || !isOutage) return false;
  const quota = { key: `confirm-failed:${channel}`, most: 1, windowMs: HOUR };
  return (await drawQuotas(db, [{ quota, ticket: randomUUID() }], now)).length > 0;
}

export const codeField = z
  .string()
  .overwrite((text) => text.replace(/[\s-]/g, ""))
  .regex(/^\d{6}$/, "must be the six digits that we sent");
