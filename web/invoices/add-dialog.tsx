import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { answer, api } from "../api/client.ts";
import { refresh } from "../api/queries.ts";
import { config } from "../app/config.ts";
import { Button } from "../ui/button.tsx";
import { CHANNEL_LABELS } from "../ui/channels.ts";
import { Choices } from "../ui/choices.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Checkbox, Field, Form } from "../ui/field.tsx";
import { Secret } from "../ui/secret.tsx";
import { Segmented } from "../ui/segmented.tsx";
import { ErrorNotice } from "../ui/states.tsx";
import { type Own, subscriptionsQuery } from "./queries.ts";
import { TRIGGER_LOOKS, TRIGGERS } from "./triggers.ts";

const DESTINATIONS = {
  // With `type="email"`, browsers refuse or rewrite an address that is not ASCII.
  email: {
    label: "Email address",
    inputMode: "email",
    autoComplete: "email",
    autoCapitalize: "none",
    hint: "It gets a link to confirm.",
  },
  sms: {
    label: "Phone number",
    type: "tel",
    hint: "With its country code, as in +1 415 555 0100.",
  },
  webhook: { label: "URL", type: "url", hint: "It gets each alert as signed JSON." },
} as const;

/** How the API begins a refusal of the destination. */
const ABOUT_DESTINATION = /^destination /;

const OFFERED = (["email", "sms", "webhook"] as const).filter((channel) =>
  config.channels.includes(channel),
);

/** Made here, so that a request that is repeated names the same webhook, and a lost answer loses nothing. */
const newSecret = () =>
  `whsec_${btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(32))))}`;

export function AddDialog({ address, onClose }: Own & { onClose: () => void }) {
  const [secret, setSecret] = useState<string>();

  if (secret) return <Secret name="signing secret" text={secret} onClose={onClose} />;
  return (
    <Dialog title="Add a subscription" onClose={onClose}>
      <AddForm address={address} onAdded={(given) => (given ? setSecret(given) : onClose())} />
    </Dialog>
  );
}

interface AddFormProps extends Own {
  onAdded: (secret: string | undefined) => void;
}

function AddForm({ address, onAdded }: AddFormProps) {
  const [channel, setChannel] = useState(OFFERED[0] ?? "webhook");
  const [destination, setDestination] = useState("");
  const [triggers, setTriggers] = useState(TRIGGERS);
  const [fallback, setFallback] = useState(false);
  const [secret] = useState(newSecret);
  // As they were when the dialog opened: one that it has added itself is a repeat, and no mistake.
  const [before] = useState(useQuery(subscriptionsQuery(address)).data ?? []);
  const { mutate, reset, error, isPending } = useMutation({
    async mutationFn() {
      if (triggers.length === 0) throw new Error("Choose at least one alert.");
      const isWebhook = channel === "webhook";
      if (isWebhook && before.some((each) => each.destination === destination.trim())) {
        throw new Error("You have this webhook already. To change it, remove it first.");
      }
      const wanted = { stellar_address: address, channel, destination, triggers, fallback };
      const body = isWebhook ? { ...wanted, webhook_secret: secret } : wanted;
      const { subscription } = await answer(api.POST("/api/invoices/subscribe", { body }));
      await refresh("invoices");
      onAdded(subscription.webhook_secret);
    },
  });
  const flaw = error && ABOUT_DESTINATION.test(error.message) ? error.message : undefined;

  return (
    <Form onSubmit={mutate}>
      {OFFERED.length > 1 && (
        <Segmented
          label="Channel"
          options={OFFERED.map((value) => ({ value, label: CHANNEL_LABELS[value] }))}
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
