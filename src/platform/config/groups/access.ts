import { duration, text } from "../values.ts";

export const access = {
  JWT_SECRET: text
    .min(32, "must be at least 32 characters")
    .optional()
    .describe("Signs sessions: at least 32 characters. Generated if unset."),
  JWT_EXPIRES_IN: duration
    .refine((lifetime) => lifetime >= 1000, "must be at least a second, with a unit, such as 7d")
    .prefault("7d")
    .describe("How long a session lasts."),
  ADMIN_TOKEN: text
    .min(16, "must be at least 16 characters")
    .optional()
    .describe("The bearer token of the operator, and of a trusted app. Generated if unset."),
};
