import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../api/client.ts";
import { refresh } from "../api/queries.ts";
import { Card } from "../ui/card.tsx";
import { type Channel, CHANNEL_CHOICE, HAS_EMAIL_OR_SMS } from "../ui/channels.ts";
import { Choices } from "../ui/choices.tsx";
import { Form } from "../ui/field.tsx";
import { QuietHours } from "../ui/quiet-hours.tsx";
import { Save } from "../ui/save.tsx";
import { Segmented } from "../ui/segmented.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import { about, type Own, type Preferences, preferencesQuery } from "./queries.ts";
import { inWords } from "./triggers.ts";

type Draft = Pick<Preferences, "frequency" | "quietHours"> & { enabledChannels: Channel[] };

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
  // Only what was touched is sent, so a change from a mail's link or another tab is not undone.
  const [changes, setChanges] = useState<Partial<Draft>>({});
  const { enabledChannels, frequency, quietHours } = { ...(stored as Draft), ...changes };
  const saving = useMutation({
    async mutationFn() {
      if (quietHours && quietHours.startHour === quietHours.endHour) {
        throw new Error("Quiet hours must end at another hour than they begin.");
      }
      await api.PATCH("/api/invoices/preferences/{address}", { ...about(address), body: changes });
      await refresh("invoices");
      setChanges({});
    },
  });
  function change(more: Partial<Draft>) {
    setChanges({ ...changes, ...more });
    saving.reset();
  }
  const overridden = stored.triggerPreferences.map(({ trigger }) => trigger);

  return (
    <Form onSubmit={saving.mutate}>
      <Choices
        label="Channels"
        {...CHANNEL_CHOICE}
        value={enabledChannels}
        onChange={(chosen) => change({ enabledChannels: chosen })}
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
              onChange={(chosen) => change({ frequency: chosen })}
            />
            <p className="field-note">{WHEN[frequency]} Webhooks always go at once.</p>
          </div>
          <QuietHours value={quietHours} onChange={(hours) => change({ quietHours: hours })} />
        </>
      )}
      <Save label="Save" saving={saving} />
    </Form>
  );
}
