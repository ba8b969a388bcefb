export const CHANNEL_LABELS = { webhook: "Webhook", email: "Email", sms: "SMS" };

export type Channel = keyof typeof CHANNEL_LABELS;

export const CHANNELS = Object.keys(CHANNEL_LABELS) as Channel[];
