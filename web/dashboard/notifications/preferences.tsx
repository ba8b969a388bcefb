import { useQuery } from "@tanstack/react-query";
import { count, money } from "../../../src/platform/words.ts";
import { type Answer, answer, api } from "../../api/client.ts";
import { queries, refresh } from "../../api/queries.ts";
import { Card } from "../../ui/card.tsx";
import { type Channel, CHANNEL_CHOICE, CHANNELS, HAS_EMAIL_OR_SMS } from "../../ui/channels.ts";
import { Choices } from "../../ui/choices.tsx";
import { Checkbox, Form, Select } from "../../ui/field.tsx";
import { QuietHours } from "../../ui/quiet-hours.tsx";
import { Save } from "../../ui/save.tsx";
import { Loaded, Notice } from "../../ui/states.tsx";
import { Time } from "../../ui/time.tsx";
import { useEdit } from "../../ui/use-edit.ts";
import styles from "../dashboard.module.css";

type Stored = Answer<"/api/v1/notifications/preferences">["preferences"];

const TRIGGERS = ["tip.received", "endpoint.paused"] as const;
const TRIGGER_NAMES = { "tip.received": "tips", "endpoint.paused": "webhook problems" };
const FREQUENCIES = [
  { value: "realtime", label: "As each tip arrives" },
  { value: "daily", label: "A daily digest, at 08:00 UTC" },
  { value: "weekly", label: "A weekly digest, on Monday at 08:00 UTC" },
] as const;

type Trigger = (typeof TRIGGERS)[number];

/** What a list of channels is for: everything, or one kind of event. */
type Scope = "all" | Trigger;

/** Each checkbox is a field, so that changing one channel says nothing about another. */
type Fields = Pick<Stored, "frequency" | "quietHours"> &
  Record<Trigger | `${Scope} ${Channel}`, boolean>;

function chosen(fields: Fields, scope: Scope): Channel[] {
  return CHANNELS.filter((channel) => fields[`${scope} ${channel}`]);
}

/** An event with no channels of its own starts from the common ones. */
function fieldsOf({ frequency, quietHours, triggerPreferences, ...switches }: Stored): Fields {
  const fields = { frequency, quietHours } as Fields;
  for (const scope of ["all", ...TRIGGERS] as const) {
    const own = triggerPreferences.find(({ trigger }) => trigger === scope);
    if (scope !== "all") fields[scope] = own !== undefined;
    for (const channel of CHANNELS) {
      fields[`${scope} ${channel}`] = own
        ? own.enabled && own.channels.includes(channel)
        : switches[`${channel}Enabled`];
    }
  }
  return fields;
}

const readPreferences = () => answer(api.GET("/api/v1/notifications/preferences"));

/** The API replaces this list whole, so the changes are laid over the one that it has now. */
async function triggerPreferencesWith(changes: Partial<Fields>) {
  const names = Object.keys(changes);
  if (!TRIGGERS.some((trigger) => names.some((name) => name.startsWith(trigger)))) return undefined;
  const fields = { ...fieldsOf((await readPreferences()).preferences), ...changes };
  return TRIGGERS.filter((trigger) => fields[trigger]).map((trigger) => {
    const channels = chosen(fields, trigger);
    return { trigger, channels, enabled: channels.length > 0 };
  });
}

async function save(changes: Partial<Fields>) {
  const body = {
    frequency: changes.frequency,
    quietHours: changes.quietHours,
    emailEnabled: changes["all email"],
    smsEnabled: changes["all sms"],
    webhookEnabled: changes["all webhook"],
    triggerPreferences: await triggerPreferencesWith(changes),
  };
  const saved = await answer(api.PATCH("/api/v1/notifications/preferences", { body }));
  queries.setQueryData(["preferences"], saved);
  void refresh("me", "notifications");
}

export function Preferences() {
  const query = useQuery({ queryKey: ["preferences"], queryFn: readPreferences });
  return (
    <Card title="Preferences" lead="The feed lists everything, whatever you choose here.">
      <Loaded query={query}>{({ preferences }) => <PreferenceForm stored={preferences} />}</Loaded>
      <Digest />
    </Card>
  );
}

function PreferenceForm({ stored }: { stored: Stored }) {
  const edit = useEdit(fieldsOf(stored), save);
  const { values } = edit;
  const channels = (scope: Scope, label: string) => (
    <Choices
      label={label}
      {...CHANNEL_CHOICE}
      value={chosen(values, scope)}
      onChange={(on) => {
        const toggled = CHANNELS.find((each) => on.includes(each) !== values[`${scope} ${each}`]);
        if (toggled) edit.change({ [`${scope} ${toggled}`]: on.includes(toggled) });
      }}
    />
  );

  return (
    <Form onSubmit={edit.submit}>
      {channels("all", "Tell me by")}
      {HAS_EMAIL_OR_SMS && (
        <>
          <Select
            label="Send email and texts"
            options={FREQUENCIES}
            value={values.frequency}
            onChange={(frequency) => edit.change({ frequency })}
          />
          <QuietHours
            value={values.quietHours}
            onChange={(quietHours) => edit.change({ quietHours })}
          />
        </>
      )}
      <div className="stack tight">
        {TRIGGERS.map((trigger) => (
          <div key={trigger}>
            <Checkbox
              label={`Use other channels for ${TRIGGER_NAMES[trigger]}`}
              checked={values[trigger]}
              onChange={({ target }) => edit.change({ [trigger]: target.checked })}
            />
            {values[trigger] && (
              <div className={styles.nested}>
                {channels(trigger, `For ${TRIGGER_NAMES[trigger]}`)}
              </div>
            )}
          </div>
        ))}
      </div>
      <Save label="Save preferences" saving={edit.saving} />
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
