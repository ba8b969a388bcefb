import { z } from "zod";
import type { Settings } from "../../../platform/config/settings.ts";
import { fault, ok, warning, type Finding } from "../../../platform/health/check.ts";
import { askProvider, type ProviderAnswer } from "./provider-api.ts";

const accountShape = z.object({ status: z.string(), type: z.string() });
const noNumbers = z.object({ incoming_phone_numbers: z.tuple([]) });

export async function checkSms(settings: Settings): Promise<Finding[]> {
  const { TWILIO_ACCOUNT_SID: sid, TWILIO_AUTH_TOKEN: token, TWILIO_FROM_NUMBER: from } = settings;
  if (sid === undefined || token === undefined || from === undefined) {
    return [ok("It is off. The three Twilio settings turn it on.")];
  }
  const ask = (path: string): Promise<ProviderAnswer> =>
    askProvider(
      `${settings.TWILIO_BASE_URL}/2010-04-01/Accounts/${sid}${path}`,
      `Basic ${btoa(`${sid}:${token}`)}`,
      settings.PROVIDER_TIMEOUT_MS,
    );

  const account = checkAccount(await ask(".json"));
  if (account.level === "fault" || !from.startsWith("+")) return [account];
  const numbers = await ask(`/IncomingPhoneNumbers.json?PhoneNumber=${encodeURIComponent(from)}`);
  if (!noNumbers.safeParse(numbers.json).success) return [account];
  return [
    account,
    fault(
      "TWILIO_FROM_NUMBER is not one of the account's numbers.",
      "Set it to a sender of this account that can text.",
    ),
  ];
}

function checkAccount({ status, json, summary }: ProviderAnswer): Finding {
  if ([401, 403, 404].includes(status)) {
    return fault("Twilio refuses the login.", "Check TWILIO_ACCOUNT_SID and TWILIO_AUTH_TOKEN.");
  }
  const { data: account } = accountShape.safeParse(json);
  if (!account) return fault(`Twilio ${summary}.`, "Check TWILIO_BASE_URL, and Twilio's status.");
  if (account.status !== "active") {
    return fault("The Twilio account is suspended or closed.", "Reactivate it at Twilio.");
  }
  if (account.type === "Trial") {
    return warning(
      "A trial account texts only numbers that are verified at Twilio.",
      "Upgrade it.",
    );
  }
  return ok("Twilio takes the login, and the account is active.");
}
