import { randomBytes } from "node:crypto";
import { MockProvider, type Answer } from "./mock-provider.ts";

const ACCOUNT_SID = `AC${"0".repeat(32)}`;
const AUTH_TOKEN = "sandbox";
const FROM_NUMBER = "+15005550006";
const MESSAGING_SERVICE = `MG${"a".repeat(32)}`;
const CREDENTIALS = `Basic ${Buffer.from(`${ACCOUNT_SID}:${AUTH_TOKEN}`).toString("base64")}`;
const LONGEST_BODY = 1600;

export interface ReceivedText {
  sid: string;
  receivedAt: Date;
  /** A number, or the SID of a Messaging Service. */
  from: string;
  to: string;
  body: string;
}

export function twilioError(status: number, code: number, message: string): Answer {
  const more_info = `https://www.twilio.com/docs/errors/${code}`;
  return { status, body: { code, message, more_info, status } };
}

/** Twilio's call to create a message, for one account with one number and one Messaging Service. */
export class MockTwilio extends MockProvider<ReceivedText> {
  constructor() {
    super();
    this.app.removeAllContentTypeParsers();
    this.app.addContentTypeParser(
      "application/x-www-form-urlencoded",
      { parseAs: "string" },
      (_request, text, done) => done(null, text),
    );
    this.app.post<{ Params: { sid: string }; Body: string | undefined }>(
      "/2010-04-01/Accounts/:sid/Messages.json",
      ({ params, headers, body }, reply) =>
        this.respond(reply, () =>
          params.sid === ACCOUNT_SID && headers.authorization === CREDENTIALS
            ? this.#create(new URLSearchParams(body))
            : twilioError(401, 20003, "Authenticate"),
        ),
    );
  }

  /** The settings that send the product's texts here. */
  get settings(): Record<string, string> {
    return {
      TWILIO_ACCOUNT_SID: ACCOUNT_SID,
      TWILIO_AUTH_TOKEN: AUTH_TOKEN,
      TWILIO_FROM_NUMBER: FROM_NUMBER,
      TWILIO_BASE_URL: this.url,
    };
  }

  #create(form: URLSearchParams): Answer {
    const { To: to = "", From, MessagingServiceSid, Body: body } = Object.fromEntries(form);
    const from = From ?? MessagingServiceSid;
    if (!/^\+[1-9]\d{6,14}$/.test(to)) return twilioError(400, 21211, `Invalid 'To' number: ${to}`);
    if (from === undefined) return twilioError(400, 21603, "A 'From' number is required.");
    if (From !== undefined && From !== FROM_NUMBER) {
      return twilioError(400, 21659, `'From' ${From} is not a Twilio phone number.`);
    }
    if (MessagingServiceSid !== undefined && MessagingServiceSid !== MESSAGING_SERVICE) {
      return twilioError(400, 21701, "The Messaging Service does not exist.");
    }
    if (to === From) return twilioError(400, 21266, "'To' and 'From' cannot be the same.");
    if (!body) return twilioError(400, 21602, "A message body is required.");
    if (body.length > LONGEST_BODY) return twilioError(400, 21617, "The body is too long.");

    const sid = `SM${randomBytes(16).toString("hex")}`;
    this.take({ sid, receivedAt: new Date(), from, to, body });
    const status = From === undefined ? "accepted" : "queued";
    return { status: 201, body: { sid, account_sid: ACCOUNT_SID, from: From, to, body, status } };
  }
}
