import { z } from "zod";
import { codeField } from "../../delivery/contacts/confirmations.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import type { Server } from "../../platform/http/server.ts";
import { asRecipient, CONTACT_RULES, readReach, type ContactContext } from "./contacts.ts";

/** Needs a scope that requires a session. */
export function phoneRoutes(server: Server, context: ContactContext): void {
  server.post(
    "/creators/phone/verify",
    {
      schema: {
        summary: "Confirm your phone number with the code that was texted to it",
        tags: ["Creators"],
        body: z.object({ code: codeField }),
        response: { 200: z.object({ verified: z.literal(true) }) },
      },
    },
    async ({ session, body }) => {
      const { phone: address } = await readReach(context, session.accountId);
      const owner = { ...asRecipient(session.accountId), channel: "sms" as const };
      if (
        address &&
        (await context.confirmations.confirmByCode({ ...owner, address }, body.code, CONTACT_RULES))
      ) {
        return { verified: true as const };
      }
      throw new ApiError(
        400,
        "INVALID_SMS_VERIFICATION_CODE",
        "The code is wrong, used or too old.",
      );
    },
  );
}
