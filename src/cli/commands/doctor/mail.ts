import { createTransport, type NodemailerError } from "nodemailer";
import { z } from "zod";
import { smtpServer } from "../../../delivery/channels/email/smtp.ts";
import type { Settings } from "../../../platform/config/settings.ts";
import { fault, ok, warning, type Finding } from "../../../platform/health/check.ts";
import { askProvider } from "./provider-api.ts";

const domainList = z.object({
  data: z.array(z.object({ name: z.string(), status: z.string() })),
  has_more: z.boolean().optional(),
});
const sendingOnly = z.object({ name: z.literal("restricted_api_key") });

export async function checkMail(settings: Settings): Promise<Finding> {
  const { RESEND_API_KEY: key, SMTP_URL: url } = settings;
  if (key !== undefined) return checkResend(key, settings);
  if (url !== undefined) return checkSmtp(url, settings.PROVIDER_TIMEOUT_MS);
  return ok("It is off. RESEND_API_KEY or SMTP_URL turns it on.");
}

async function checkResend(key: string, settings: Settings): Promise<Finding> {
  const url = `${settings.RESEND_BASE_URL}/domains?limit=100`;
  const answer = await askProvider(url, `Bearer ${key}`, settings.PROVIDER_TIMEOUT_MS);
  const domain = /@([\w.-]+)>?$/.exec(settings.EMAIL_FROM ?? "")?.[1]?.toLowerCase() ?? "";
  // A 403 of the same name is about a key that is no longer active.
  if (answer.status === 401 && sendingOnly.safeParse(answer.json).success) {
    return ok(`Resend takes the key. It may only send, so ${domain} was not checked.`);
  }
  if ([400, 401, 403].includes(answer.status)) {
    return fault("Resend refuses the key.", "Set RESEND_API_KEY to an active key that may send.");
  }
  const { data: list } = domainList.safeParse(answer.json);
  if (!list) {
    return fault(`Resend ${answer.summary}.`, "Check RESEND_BASE_URL, and Resend's status.");
  }

  const status = list.data.find(({ name }) => name.toLowerCase() === domain)?.status;
  if (status === "verified") return ok(`Resend takes the key, and has verified ${domain}.`);
  // It may be verified for sending alone, on a later page, or Resend's own domain for trials.
  const mayWork = status?.startsWith("partially") ?? (list.has_more || domain === "resend.dev");
  return (mayWork ? warning : fault)(
    `Resend does not list ${domain} as verified.`,
    "Verify that domain at Resend, or set EMAIL_FROM to an address at one that is.",
  );
}

/** Connects and logs in, as a send would, and then hangs up. */
async function checkSmtp(url: string, timeoutMs: number): Promise<Finding> {
  const transport = createTransport({
    ...smtpServer(url),
    connectionTimeout: timeoutMs,
    greetingTimeout: timeoutMs,
    socketTimeout: timeoutMs,
  });
  try {
    await transport.verify();
    return ok("The mail server takes the connection. Only a mail shows if it takes EMAIL_FROM.");
  } catch (error) {
    const { code = "no error code" } = error as NodemailerError;
    if (code === "EAUTH" || code === "ENOAUTH") {
      return fault(
        "The mail server refuses the login.",
        "Check the user name and password in SMTP_URL, and percent-encode them.",
      );
    }
    return fault(
      `The connection to the mail server failed (${code}).`,
      "Check the scheme, host and port in SMTP_URL, and the server's TLS certificate.",
    );
  } finally {
    transport.close();
  }
}
