import { z } from "zod";
import type { Recipient } from "../../delivery/endpoints/endpoints.ts";
import { frequencyField, quietHoursField } from "../../delivery/preferences/fields.ts";
import {
  changePreferences,
  readPreferences,
  type Preferences,
  type StoredPreferences,
} from "../../delivery/preferences/preferences.ts";
import { CHANNEL_NAMES } from "../../delivery/schema.ts";
import type { Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { choiceField } from "../../platform/http/fields.ts";
import { TRIGGERS } from "../triggers/payload.ts";

export interface PreferenceParts {
  db: Db;
  clock: Clock;
}

/** Repeats are allowed, so the lists need a bound of their own. */
const LONGEST_LIST = 32;

const channels = z.array(choiceField([...CHANNEL_NAMES, "websocket"])).max(LONGEST_LIST);
const override = z.object({ trigger: choiceField(TRIGGERS), enabled: z.boolean(), channels });

/** As ILN's API spells them. */
export const preferenceFields = z.object({
  enabledChannels: channels,
  frequency: frequencyField,
  quietHours: quietHoursField.nullable(),
  triggerPreferences: z.array(override).max(LONGEST_LIST),
});

/** ILN's. They are narrower than the engine's, so an address stores them as soon as it subscribes. */
export const DEFAULT_PREFERENCES: Preferences = {
  channels: ["email", "webhook"],
  overrides: [],
  frequency: "realtime",
  quietHours: null,
};

/** Whether no alert at all may go by the channel. */
export function isSwitchedOff(stored: Preferences | undefined, channel: string): boolean {
  const { channels, overrides } = stored ?? DEFAULT_PREFERENCES;
  const viaOverrides = overrides.flatMap((each) => (each.enabled ? each.channels : []));
  return ![...channels, ...viaOverrides].includes(channel);
}

export async function preferencesOf(
  { db, clock }: PreferenceParts,
  who: Recipient,
): Promise<StoredPreferences> {
  return (await readPreferences(db, who)) ?? { ...DEFAULT_PREFERENCES, updatedAt: clock() };
}

/** Each field that is given replaces the stored one whole, but `switchChannels`. */
export function updatePreferences(
  { db, clock }: PreferenceParts,
  who: Recipient,
  changes: Partial<Preferences> & { switchChannels?: Partial<Record<string, boolean>> },
): Promise<StoredPreferences> {
  const change = (stored = DEFAULT_PREFERENCES): Preferences => {
    const { channels = stored.channels, overrides = stored.overrides } = changes;
    const { frequency = stored.frequency, quietHours = stored.quietHours } = changes;
    const switches = {
      ...Object.fromEntries(channels.map((each) => [each, true])),
      ...changes.switchChannels,
    };
    return {
      channels: Object.keys(switches).filter((each) => switches[each]),
      overrides,
      frequency,
      quietHours,
    };
  };
  return changePreferences(db, who, change, clock());
}
