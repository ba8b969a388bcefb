import { config } from "../app/config.ts";

export const CHANNEL_LABELS = { webhook: "Webhook", email: "Email", sms: "SMS" };

export type Channel = keyof typeof CHANNEL_LABELS;

export const CHANNELS = Object.keys(CHANNEL_LABELS) as Channel[];

/** What a `Choices` offers: the channels that this server can send by. */
export const CHANNEL_CHOICE = {
  options: config.channels,
  nameOf: (channel: Channel) => CHANNEL_LABELS[channel],
};

/** Quiet hours and digests apply to no other channel. */
export const HAS_EMAIL_OR_SMS = config.channels.some((channel) => channel !== "webhook");

/** As in `email, SMS or webhook`. */
export const CHANNELS_IN_WORDS = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(
  config.channels.map((channel) => (channel === "sms" ? "SMS" : channel)),
);
