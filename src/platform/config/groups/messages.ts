import { integer } from "../values.ts";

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
