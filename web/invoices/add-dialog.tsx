import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../api/client.ts";
import { refresh } from "../api/queries.ts";
import { config } from "../app/config.ts";
import { Button } from "../ui/button.tsx";
import { CHANNEL_LABELS } from "../ui/channels.ts";
import { Choices } from "../ui/choices.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Checkbox, Field, Form } from "../ui/field.tsx";
import { Segmented } from "../ui/segmented.tsx";
import { ErrorNotice } from "../ui/states.tsx";
import type { Own } from "./queries.ts";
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
} as const;

/** How the API begins a refusal of the destination. */
const ABOUT_DESTINATION = /^destination /;

const OFFERED = (["email", "sms"] as const).filter((channel) => config.channels.includes(channel));

export function AddDialog({ address, onClose }: Own & { onClose: () => void }) {
  const [channel, setChannel] = useState(OFFERED[0] ?? "email");
  const [destination, setDestination] = useState("");
  const [triggers, setTriggers] = useState(TRIGGERS);
  const [fallback, setFallback] = useState(false);
  const { mutate, reset, error, isPending } = useMutation({
    async mutationFn() {
      if (triggers.length === 0) throw new Error("Choose at least one alert.");
      const body = { stellar_address: address, channel, destination, triggers, fallback };
      await api.POST("/api/invoices/subscribe", { body });
      await refresh("invoices");
      onClose();
    },
  });
  const flaw = error && ABOUT_DESTINATION.test(error.message) ? error.message : undefined;

  return (
    <Dialog title="Add a subscription" onClose={onClose}>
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
    </Dialog>
  );
}
