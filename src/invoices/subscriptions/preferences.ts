import type { Recipient } from "../../delivery/endpoints/endpoints.ts";
import {
  changePreferences,
  readPreferences,
  type Preferences,
  type StoredPreferences,
} from "../../delivery/preferences/preferences.ts";
import type { Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";

export interface PreferenceParts {
  db: Db;
  clock: Clock;
}

/** ILN's. They are narrower than the engine's, so an address stores them as soon as it subscribes. */
export const DEFAULT_PREFERENCES: Preferences = {
  channels: ["email", "webhook"],
  overrides: [],
  frequency: "realtime",
  quietHours: null,
};

export async function preferencesOf(
  { db, clock }: PreferenceParts,
  who: Recipient,
): Promise<StoredPreferences> {
  return (await readPreferences(db, who)) ?? { ...DEFAULT_PREFERENCES, updatedAt: clock() };
}

/** Each field that is given replaces the stored one whole. */
export function updatePreferences(
  { db, clock }: PreferenceParts,
  who: Recipient,
  changes: Partial<Preferences>,
): Promise<StoredPreferences> {
  const change = (stored = DEFAULT_PREFERENCES): Preferences => {
    const { channels = stored.channels, overrides = stored.overrides } = changes;
    const { frequency = stored.frequency, quietHours = stored.quietHours } = changes;
    return { channels: [...new Set(channels)], overrides, frequency, quietHours };
  };
  return changePreferences(db, who, change, clock());
}
