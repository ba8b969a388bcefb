import { billingVoice } from "../billing/voice.ts";
import type { Voices } from "../delivery/voice.ts";
import { invoicesVoice } from "../invoices/messages/voice.ts";
import type { Settings } from "../platform/config/settings.ts";
import { tipsVoice } from "../tips/alerts/voice.ts";

/** Of every product, on or off: what one has queued is still sent after it is turned off. */
export function productVoices(settings: Settings): Voices {
  return { tips: tipsVoice(settings), billing: billingVoice, invoices: invoicesVoice(settings) };
}
