import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { answer, api } from "../api/client.ts";
import { Choices } from "../ui/choices.tsx";
import { Secret } from "../ui/secret.tsx";
import { Button } from "../ui/button.tsx";
import { type Channel, CHANNEL_LABELS } from "../ui/channels.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Checkbox, Field, Form } from "../ui/field.tsx";
import { Segmented } from "../ui/segmented.tsx";
import { ErrorNotice, Loaded } from "../ui/states.tsx";
import { type Own, refresh } from "./queries.ts";
import { TRIGGER_LOOKS, TRIGGERS } from "./triggers.ts";

const DESTINATIONS = {
  email: { label: "Email address", type: "email", hint: "It gets a link to confirm." },
  sms: {
    label: "Phone number",
    type: "tel",
    hint: "With its country code, as in +1 415 555 0100.",
  },
  webhook: { label: "URL", type: "url", hint: "It gets each alert as signed JSON." },
};

/** How the API begins a refusal of the destination. */
const ABOUT_DESTINATION = /^destination: /;

async function usableChannels(): Promise<Channel[]> {
  const { channels } = await answer(api.GET("/api/v1/health/channels"));
  return (Object.keys(DESTINATIONS) as Channel[]).filter((name) =>
    channels.some(({ channel, status }) => channel === name && status !== "not_configured"),
  );
}

export function AddDialog({ address, onClose }: Own & { onClose: () => void }) {
  const [secret, setSecret] = useState<string>();
  const channels = useQuery({ queryKey: ["public", "usable-channels"], queryFn: usableChannels });
  if (secret) return <Secret name="signing secret" text={secret} onClose={onClose} />;
  return (
    <Dialog title="Add a subscription" onClose={onClose}>
      <Loaded query={channels}>
        {(usable) => (
          <AddForm
            address={address}
            channels={usable}
            onAdded={(given) => (given ? setSecret(given) : onClose())}
          />
        )}
      </Loaded>
    </Dialog>
  );
}

interface AddFormProps extends Own {
  channels: Channel[];
  onAdded: (secret: string | undefined) => void;
}

function AddForm({ address, channels, onAdded }: AddFormProps) {
  const [channel, setChannel] = useState(channels[0] ?? "webhook");
  const [destination, setDestination] = useState("");
  const [triggers, setTriggers] = useState(TRIGGERS);
  const [fallback, setFallback] = useState(false);
  const { mutate, reset, error, isPending } = useMutation({
    async mutationFn() {
      if (triggers.length === 0) throw new Error("Choose at least one alert.");
      const body = { stellar_address: address, channel, destination, triggers, fallback };
      const { subscription } = await answer(api.POST("/api/invoices/subscribe", { body }));
      await refresh();
      onAdded(subscription.webhook_secret);
    },
  });
  const flaw = error && ABOUT_DESTINATION.test(error.message) ? error.message : undefined;

  return (
    <Form onSubmit={mutate}>
      {channels.length > 1 && (
        <Segmented
          label="Channel"
          options={channels.map((value) => ({ value, label: CHANNEL_LABELS[value] }))}
          value={channel}
          onChange={(chosen) => {
            setChannel(chosen);
            reset();
          }}
        />
      )}
      <Field
        {...DESTINATIONS[channel]}
        error={flaw?.replace(ABOUT_DESTINATION, "This ")}
        value={destination}
        onChange={(event) => setDestination(event.target.value)}
      />
      <Choices
        label="Tell it when an invoice is"
        options={TRIGGERS}
        nameOf={(trigger) => TRIGGER_LOOKS[trigger].label}
        value={triggers}
        onChange={setTriggers}
      />
      <Checkbox
        label="Only as a fallback, when my other subscriptions have failed"
        checked={fallback}
        onChange={(event) => setFallback(event.target.checked)}
      />
      <ErrorNotice error={flaw ? null : error} />
      <Button type="submit" variant="primary" busy={isPending}>
        Subscribe
      </Button>
    </Form>
  );
}
