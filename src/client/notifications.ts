/** What a subscription can ask to be told of. */
export const NotificationTrigger = {
  InvoiceSubmitted: "invoice_submitted",
  /** Fully funded. */
  InvoiceFunded: "invoice_funded",
  InvoiceSettled: "invoice_paid",
  InvoiceDefaulted: "invoice_defaulted",
  InvoiceDisputed: "invoice_disputed",
  DueDateWarning: "invoice_due_soon",
  InvoiceOverdue: "invoice_overdue",
} as const;

export type NotificationTrigger = (typeof NotificationTrigger)[keyof typeof NotificationTrigger];

export interface Subscription {
  id: number;
  stellar_address: string;
  channel: "email" | "sms" | "webhook";
  destination: string;
  triggers: NotificationTrigger[];
  /** Unix milliseconds. */
  created_at: number;
  fallback: boolean;
  /** Nothing is sent until it is. */
  confirmed: boolean;
  /** An inbox that opted out, and has to confirm again. */
  unsubscribed: boolean;
  paused: boolean;
  /** Alerts that are on their way, or kept for later. */
  pending: number;
  /** Alerts that have failed for good. */
  failed: number;
  /** Since when every attempt has failed, in Unix milliseconds. */
  failing_since: number | null;
  /** Those of `triggers` that the preferences keep from its channel. */
  muted_triggers: NotificationTrigger[];
  /** Only in the answer that creates a webhook. */
  webhook_secret?: string;
}

export interface SubscribeOptions {
  /** Use this destination only when the address's others have failed. */
  fallback?: boolean;
}

/** Manages who hears of an address's invoices. Any answer but a 2xx is thrown, with its text. */
export class NotificationsClient {
  readonly #baseUrl: string;
  readonly #token: string | undefined;

  /**
   * @param baseUrl Such as `https://bell.example/api/invoices`.
   * @param token The address's session, or `ADMIN_TOKEN`. An open API needs none.
   */
  constructor(baseUrl: string, token?: string) {
    this.#baseUrl = baseUrl.replace(/\/+$/, "");
    this.#token = token;
  }

  subscribeEmail(
    address: string,
    email: string,
    triggers: NotificationTrigger[],
    options?: SubscribeOptions,
  ): Promise<Subscription> {
    return this.#subscribe(address, { channel: "email", destination: email, triggers, ...options });
  }

  subscribeSms(
    address: string,
    phone: string,
    triggers: NotificationTrigger[],
    options?: SubscribeOptions,
  ): Promise<Subscription> {
    return this.#subscribe(address, { channel: "sms", destination: phone, triggers, ...options });
  }

  subscribeWebhook(
    address: string,
    url: string,
    triggers: NotificationTrigger[],
    options?: SubscribeOptions,
  ): Promise<Subscription> {
    return this.#subscribe(address, { channel: "webhook", destination: url, triggers, ...options });
  }

  /** Confirms a phone number with the code that subscribing texted to it. */
  async confirmSms(id: number, code: string): Promise<void> {
    await this.#call("POST", `/subscriptions/${id}/confirm`, { code });
  }

  async listSubscriptions(address: string): Promise<Subscription[]> {
    const path = `/subscriptions/${encodeURIComponent(address)}`;
    return (await this.#call<{ subscriptions: Subscription[] }>("GET", path)).subscriptions;
  }

  testWebhook(id: number): Promise<{ success: boolean; statusCode: number }> {
    return this.#call("POST", "/test-webhook", { id });
  }

  async unsubscribe(id: number): Promise<void> {
    await this.#call("DELETE", "/unsubscribe", { id });
  }

  async #subscribe(address: string, fields: object): Promise<Subscription> {
    const body = { stellar_address: address, ...fields };
    const answer = await this.#call<{ subscription: Subscription }>("POST", "/subscribe", body);
    return answer.subscription;
  }

  async #call<Answer>(method: string, path: string, body?: object): Promise<Answer> {
    const response = await fetch(this.#baseUrl + path, {
      method,
      headers: {
        "content-type": "application/json",
        ...(this.#token !== undefined && { authorization: `Bearer ${this.#token}` }),
      },
      body: body && JSON.stringify(body),
    });
    if (response.ok) return (await response.json()) as Answer;
    throw new Error(`${method} ${path} answered ${response.status}: ${await response.text()}`);
  }
}
