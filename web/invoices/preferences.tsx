import { useQuery } from "@tanstack/react-query";
import { api } from "../api/client.ts";
import { refresh } from "../api/queries.ts";
import { Card } from "../ui/card.tsx";
import { type Channel, CHANNEL_CHOICE, CHANNELS, HAS_EMAIL_OR_SMS } from "../ui/channels.ts";
import { Choices } from "../ui/choices.tsx";
import { Form } from "../ui/field.tsx";
import { QuietHours } from "../ui/quiet-hours.tsx";
import { Save } from "../ui/save.tsx";
import { Segmented } from "../ui/segmented.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import { useEdit } from "../ui/use-edit.ts";
import { about, type Own, type Preferences, preferencesQuery } from "./queries.ts";
import { inWords } from "./triggers.ts";

const FREQUENCIES = [
  { value: "realtime", label: "At once" },
  { value: "daily", label: "Daily" },
  { value: "weekly", label: "Weekly" },
] as const;

const WHEN = {
  realtime: "Each alert is its own mail or text.",
  daily: "One digest a day, at 08:00 UTC.",
  weekly: "One digest a week, on Monday at 08:00 UTC.",
};

function switchesOf(enabled: string[]) {
  const switches = CHANNELS.map((channel) => [channel, enabled.includes(channel)]);
  return Object.fromEntries(switches) as Record<Channel, boolean>;
}

export function PreferencesCard({ address }: Own) {
  const preferences = useQuery(preferencesQuery(address));
  return (
    <Card title="How and when">
      <Loaded query={preferences}>
        {(stored) => <PreferencesForm address={address} stored={stored} />}
      </Loaded>
    </Card>
  );
}

function PreferencesForm({ address, stored }: Own & { stored: Preferences }) {
  // Each channel is a field of its own, so that switching one leaves the others as they are by then.
  const edit = useEdit(
    {
      ...switchesOf(stored.enabledChannels),
      frequency: stored.frequency,
      quietHours: stored.quietHours,
    },
    async ({ frequency, quietHours, ...switchChannels }) => {
      if (quietHours && quietHours.startHour === quietHours.endHour) {
        throw new Error("Quiet hours must end at another hour than they begin.");
      }
      const body = { switchChannels, frequency, quietHours };
      await api.PATCH("/api/invoices/preferences/{address}", { ...about(address), body });
      await refresh("invoices");
    },
  );
  const { frequency, quietHours } = edit.values;
  const overridden = stored.triggerPreferences.map(({ trigger }) => trigger);

  return (
    <Form onSubmit={edit.submit}>
      <Choices
        label="Channels"
        {...CHANNEL_CHOICE}
        value={CHANNELS.filter((channel) => edit.values[channel])}
        onChange={(chosen) => edit.change(switchesOf(chosen))}
      />
      {overridden.length > 0 && (
        <Notice>These have their own channels, set through the API: {inWords(overridden)}.</Notice>
      )}
      {HAS_EMAIL_OR_SMS && (
        <>
          <div className="field">
            <span className="label">Mail and texts</span>
            <Segmented
              label="Mail and texts"
              options={FREQUENCIES}
              value={frequency}
              onChange={(chosen) => edit.change({ frequency: chosen })}
            />
            <p className="field-note">{WHEN[frequency]} Webhooks always go at once.</p>
          </div>
          <QuietHours value={quietHours} onChange={(hours) => edit.change({ quietHours: hours })} />
        </>
      )}
      <Save label="Save" saving={edit.saving} />
    </Form>
  );
}
