import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { count, money } from "../../../src/platform/words.ts";
import { type Answer, answer, api } from "../../api/client.ts";
import { refresh } from "../../api/queries.ts";
import { Card } from "../../ui/card.tsx";
import { type Channel, CHANNEL_CHOICE, CHANNELS, HAS_EMAIL_OR_SMS } from "../../ui/channels.ts";
import { Choices } from "../../ui/choices.tsx";
import { Checkbox, Form, Select } from "../../ui/field.tsx";
import { QuietHours } from "../../ui/quiet-hours.tsx";
import { Save } from "../../ui/save.tsx";
import { Loaded, Notice } from "../../ui/states.tsx";
import { Time } from "../../ui/time.tsx";
import styles from "../dashboard.module.css";

type Stored = Answer<"/api/v1/notifications/preferences">["preferences"];

const TRIGGERS = ["tip.received", "endpoint.paused"] as const;
const TRIGGER_NAMES = { "tip.received": "tips", "endpoint.paused": "paused webhooks" };
const FREQUENCIES = [
  { value: "realtime", label: "As each tip arrives" },
  { value: "daily", label: "A daily digest, at 08:00 UTC" },
  { value: "weekly", label: "A weekly digest, on Monday at 08:00 UTC" },
] as const;

function draftOf({ frequency, quietHours, triggerPreferences, ...switches }: Stored) {
  const exceptions: Partial<Record<string, Channel[]>> = Object.fromEntries(
    triggerPreferences.map(({ trigger, enabled, channels }) => [
      trigger,
      CHANNELS.filter((channel) => enabled && channels.includes(channel)),
    ]),
  );
  const channels = CHANNELS.filter((channel) => switches[`${channel}Enabled`]);
  return { frequency, quietHours, channels, exceptions };
}

type Draft = ReturnType<typeof draftOf>;

function save({ channels: on, exceptions, ...timing }: Draft) {
  const body = {
    ...timing,
    emailEnabled: on.includes("email"),
    smsEnabled: on.includes("sms"),
    webhookEnabled: on.includes("webhook"),
    triggerPreferences: TRIGGERS.flatMap((trigger) => {
      const channels = exceptions[trigger];
      return channels ? [{ trigger, channels, enabled: channels.length > 0 }] : [];
    }),
  };
  return api.PATCH("/api/v1/notifications/preferences", { body });
}

export function Preferences() {
  const query = useQuery({
    queryKey: ["preferences"],
    queryFn: () => answer(api.GET("/api/v1/notifications/preferences")),
    // The form starts from this, and must not undo an unsubscribe made since the last visit.
    gcTime: 0,
  });
  return (
    <Card title="Preferences" lead="The feed lists everything, whatever you choose here.">
      <Loaded query={query}>{({ preferences }) => <PreferenceForm stored={preferences} />}</Loaded>
      <Digest />
    </Card>
  );
}

function PreferenceForm({ stored }: { stored: Stored }) {
  const [draft, setDraft] = useState(draftOf(stored));
  const saving = useMutation({ mutationFn: save, onSuccess: () => refresh("preferences") });
  const { exceptions } = draft;

  function edit(change: Partial<Draft>) {
    setDraft({ ...draft, ...change });
    saving.reset();
  }

  return (
    <Form onSubmit={() => saving.mutate(draft)}>
      <Choices
        label="Tell me by"
        {...CHANNEL_CHOICE}
        value={draft.channels}
        onChange={(channels) => edit({ channels })}
      />
      {HAS_EMAIL_OR_SMS && (
        <>
          <Select
            label="Send email and texts"
            options={FREQUENCIES}
            value={draft.frequency}
            onChange={(frequency) => edit({ frequency })}
          />
          <QuietHours value={draft.quietHours} onChange={(quietHours) => edit({ quietHours })} />
        </>
      )}
      <div className="stack tight">
        {TRIGGERS.map((trigger) => {
          const own = exceptions[trigger];
          const set = (channels?: Channel[]) =>
            edit({ exceptions: { ...exceptions, [trigger]: channels } });
          return (
            <div key={trigger}>
              <Checkbox
                label={`Use other channels for ${TRIGGER_NAMES[trigger]}`}
                checked={own !== undefined}
                onChange={() => set(own ? undefined : draft.channels)}
              />
              {own && (
                <div className={styles.nested}>
                  <Choices
                    label={`For ${TRIGGER_NAMES[trigger]}`}
                    {...CHANNEL_CHOICE}
                    value={own}
                    onChange={set}
                  />
                </div>
              )}
            </div>
          );
        })}
      </div>
      <Save label="Save preferences" saving={saving} />
    </Form>
  );
}

function Digest() {
  const { data } = useQuery({
    queryKey: ["notifications", "digest"],
    queryFn: () => answer(api.GET("/api/v1/notifications/digest")),
  });
  return (
    data?.nextDigestAt && (
      <Notice>
        Your next digest goes out <Time at={data.nextDigestAt} />, with{" "}
        {count(data.pendingCount, "tip")} so far, worth {money(data.totalAmountRaw)}.
      </Notice>
    )
  );
}
