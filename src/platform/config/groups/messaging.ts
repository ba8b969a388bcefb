import { z } from "zod";
import { baseUrl, integer, text } from "../values.ts";

const ADDRESS = String.raw`[^\s<>@,;"]+@[\w.-]+`;

const sender = text.regex(
  new RegExp(String.raw`^(${ADDRESS}|[^<>\p{Cc}]*<${ADDRESS}>)$`, "u"),
  "must be an address, alone or as Name <address>",
);

const smtpUrl = z
  .url({
    protocol: /^smtps?$/,
    hostname: /./,
    error: "must be an smtp:// or smtps:// URL, with its user name and password percent-encoded",
  })
  .regex(/^\w+:\/\/[^/?#]+\/?(\?[^@#]*)?$/, "must have / ? and # percent-encoded in its password");

const credential = text.regex(/^[!-~]+$/, "must be ASCII, without spaces");

const twilioSender = text
  .overwrite((from) => (from.startsWith("+") ? from.replace(/[\s().-]/g, "") : from))
  .regex(
    /^(\+[1-9]\d{6,14}|\d{3,8}|(?=.*[a-z])[\w &+-]{1,11}|MG[0-9a-f]{32})$/i,
    "must be a number with its country code, a short code, a sender name or a Messaging Service SID",
  );

export const providers = {
  APP_NAME: text.prefault("Ledgerbell").describe("The name in pages and messages."),
  EMAIL_FROM: sender
    .optional()
    .describe("The sender of mail, as `Name <address>` or an address. Required when mail is on."),
  RESEND_API_KEY: credential.optional().describe("Turns on mail, through Resend."),
  RESEND_BASE_URL: baseUrl.prefault("https://api.resend.com").describe("Where Resend's API is."),
  SMTP_URL: smtpUrl
    .optional()
    .describe("Turns on mail, through a mail server: `smtps://user:password@host`."),
  TWILIO_ACCOUNT_SID: text
    .regex(/^AC[0-9a-fA-F]{32}$/, "must be an account SID: AC and 32 hex characters")
    .optional()
    .describe("Turns on SMS, with the next two."),
  TWILIO_AUTH_TOKEN: credential.optional().describe("That account's auth token."),
  TWILIO_FROM_NUMBER: twilioSender
    .optional()
    .describe("The sender of texts: a number, short code, sender name or Messaging Service SID."),
  TWILIO_BASE_URL: baseUrl.prefault("https://api.twilio.com").describe("Where Twilio's API is."),
  PROVIDER_TIMEOUT_MS: integer(1, 120_000)
    .prefault("15000")
    .describe("The deadline of one attempt to send a mail or a text."),
  PROVIDER_CONCURRENCY: integer(1, 1000)
    .prefault("8")
    .describe("Mails in flight per process, and as many texts. Also the most SMTP connections."),
};

export const messages = {
  EMAIL_MAX_PER_CREATOR_PER_HOUR: integer(0)
    .prefault("10")
    .describe("Tips mailed one by one in each UTC hour. The rest form a digest."),
  SMS_RATE_LIMIT_MAX: integer(1)
    .prefault("10")
    .describe("Texts sent one by one to a recipient in each window. The rest form a digest."),
  SMS_RATE_LIMIT_WINDOW_MS: integer(1000)
    .prefault("3600000")
    .describe("The length of that window."),
  SMS_CONFIRMATIONS_PER_DAY: integer(0, 10_000)
    .prefault("200")
    .describe(
      "Confirmation codes sent in a UTC day, over all users. New accounts share a quarter of them.",
    ),
  EMAIL_CONFIRMATIONS_PER_DAY: integer(0, 10_000)
    .prefault("200")
    .describe("The same for confirmation mails."),
};

export const websocket = {
  NOTIFICATIONS_WS_AUTH_TOKEN: text.optional().describe("Lets its holder follow any address."),
  WS_MAX_CONNECTIONS: integer(1).prefault("1000").describe("Open sockets per process."),
  WS_MAX_CONNECTIONS_PER_IP: integer(1)
    .prefault("5")
    .describe("Open sockets per process and IP address, or IPv6 /64. See `TRUST_PROXY`."),
  WS_HEARTBEAT_INTERVAL_MS: integer(100)
    .prefault("30000")
    .describe("The time between pings. A client that is silent for twice as long is dropped."),
  WS_MAX_FRAME_BYTES: integer(256).prefault("8192").describe("The largest frame from a client."),
  WS_MAX_FRAMES_PER_MINUTE: integer(1).prefault("300").describe("Frames from one client."),
  WS_MAX_SUBSCRIPTIONS: integer(1, 10_000)
    .prefault("100")
    .describe("Addresses and slugs that one client follows."),
  WS_MAX_BUFFERED_BYTES: integer(1024)
    .prefault("1048576")
    .describe("Unsent bytes at which a client that does not keep up is dropped."),
  WS_MAX_REPLAY_EVENTS: integer(1)
    .prefault("100000")
    .describe("How many of a recipient's newest events are searched for a client's `after`."),
};
