import { randomUUID } from "node:crypto";
import { z } from "zod";
import { DAY, later, MINUTE, unixSeconds, type Clock } from "../../platform/clock.ts";
import type { Settings } from "../../platform/config/settings.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import { isSameSecret } from "../../platform/http/bearer.ts";
import type { Vault } from "../../platform/secrets/vault.ts";
import type { Outcome } from "../channel.ts";
import type { Mailer } from "../channels/email/mailer.ts";
import type { Texter } from "../channels/sms/texter.ts";
import { confirmEndpoints, endpointsOf, type Recipient } from "../endpoints/endpoints.ts";
import { ProviderState } from "../provider-state.ts";
import { guessingQuotas, sendingQuotas, spend } from "./flood-guard.ts";
import type { Signer } from "./signer.ts";
import { confirmationCode, confirmationLink } from "./wording.ts";

export interface Contact extends Recipient {
  channel: "email" | "sms";
  address: string;
}

/** Where a product's confirmation links lead, and what their tokens say that they are for. */
export interface LinkKind {
  product: string;
  purpose: string;
  path: string;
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
  async ask(contact: Contact, link: LinkKind): Promise<void> {
    const { db, clock, signer, settings } = this.#parts;
    const prefix = contact.channel.toUpperCase();
    const send = contact.channel === "email" ? this.#linkSender(link) : this.#codeSender();
    if (!send) {
      const message = `This server is not set up to send ${contact.channel}.`;
      throw new ApiError(503, `${prefix}_DELIVERY_UNAVAILABLE`, message);
    }
    await spend(db, sendingQuotas(signer, contact, settings), {
      now: clock(),
      code: `${prefix}_VERIFICATION_RATE_LIMITED`,
      what: "confirmation messages",
    });
    const outcome = await send(contact);
    await this.#showInHealth(contact, outcome);
    const { verdict } = outcome;
    if (verdict.kind === "delivered") return;
    const cause = verdict.kind === "failed" ? "Check the destination." : "Try again later.";
    throw new ApiError(502, `${prefix}_DELIVERY_FAILED`, `The confirmation was not sent. ${cause}`);
  }

  /** False for a link that is forged, expired or used, or whose address has since been replaced. */
  async confirmByLink(token: string, { product, purpose }: LinkKind): Promise<boolean> {
    const shape = z.object({
      purpose: z.literal(purpose),
      sub: z.string(),
      email: z.string(),
      exp: z.number().gt(unixSeconds(this.#parts.clock())),
    });
    const claims = this.#parts.signer.open(token, shape);
    if (!claims) return false;
    return this.#confirm({
      product,
      recipient: claims.sub,
      channel: "email",
      address: claims.email,
    });
  }

  async confirmByCode(contact: Contact, code: string): Promise<boolean> {
    const { db, clock, signer } = this.#parts;
    const now = clock();
    const refusal = { now, code: "SMS_VERIFICATION_RATE_LIMITED", what: "tries" };
    await spend(db, guessingQuotas(signer, contact), refusal);
    const valid = [now, later(now, -CODE_PERIOD)].map((time) => this.#codeAt(contact, time));
    return valid.some((each) => isSameSecret(code, each)) && this.#confirm(contact);
  }

  /** Nothing else is sent until someone has confirmed, so a wrong key would show nowhere else. */
  async #showInHealth({ channel }: Contact, outcome: Outcome): Promise<void> {
    // Anyone can enter a number in a country that the operator has left off on purpose.
    if (outcome.verdict.kind === "set-aside") return;
    const { db, clock } = this.#parts;
    const provider = new ProviderState(channel);
    provider.hear(outcome, clock());
    await provider.saveProblem(db, clock());
  }

  #linkSender({ purpose, path }: LinkKind): ((contact: Contact) => Promise<Outcome>) | undefined {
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

  async #confirm(contact: Contact): Promise<boolean> {
    const { db, vault, clock } = this.#parts;
    const ids = (await endpointsOf(db, contact))
      .filter(
        ({ channel, address }) =>
          channel === contact.channel && vault.open(address) === contact.address,
      )
      .map(({ id }) => id);
    return (await confirmEndpoints(db, ids, clock())) > 0;
  }
}
