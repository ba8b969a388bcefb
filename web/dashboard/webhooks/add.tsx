import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useLocation } from "wouter";
import { fieldError } from "../../api/error.ts";
import { refresh } from "../../api/queries.ts";
import { Choices } from "../../ui/choices.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Field, Form } from "../../ui/field.tsx";
import { Save } from "../../ui/save.tsx";
import { Secret } from "../../ui/secret.tsx";
import { Segmented } from "../../ui/segmented.tsx";
import { billing, tips } from "./families.ts";

const SERVER = { placeholder: "https://example.com/webhooks", hint: "A public https address." };
const DISCORD = {
  placeholder: "https://discord.com/api/webhooks/…",
  hint: "In Discord: Edit Channel, Integrations, Webhooks, Copy Webhook URL.",
};
const KINDS = {
  Tips: { family: tips, field: SERVER },
  Discord: { family: tips, field: DISCORD },
  Billing: { family: billing, field: SERVER },
};
const OPTIONS = (["Tips", "Discord", "Billing"] as const).map((value) => ({ value, label: value }));

export function AddWebhook({ onClose }: { onClose: () => void }) {
  const [, navigate] = useLocation();
  const [kind, setKind] = useState<keyof typeof KINDS>("Tips");
  const { family, field } = KINDS[kind];
  const [url, setUrl] = useState("");
  const [events, setEvents] = useState(family.defaultEvents);
  const open = (id: string) => navigate(`/dashboard/webhooks/${id}`);
  const adding = useMutation({
    async mutationFn() {
      if (events.length === 0) throw new Error("Choose at least one event.");
      return family.add(url, events, kind === "Discord" ? "discord" : undefined);
    },
    async onSuccess({ id, format }) {
      await refresh("webhooks");
      // Discord checks no signature, so its secret is of no use.
      if (format === "discord") open(id);
    },
  });

  function choose(chosen: typeof kind) {
    setKind(chosen);
    setEvents(KINDS[chosen].family.defaultEvents);
  }

  if (adding.data) {
    const { id, secret } = adding.data;
    return <Secret name="signing secret" text={secret} onClose={() => open(id)} />;
  }
  return (
    <Dialog title="Add a webhook" onClose={onClose}>
      <Form onSubmit={adding.mutate}>
        <Segmented label="Kind" options={OPTIONS} value={kind} onChange={choose} />
        <Field
          label="URL"
          type="url"
          autoComplete="off"
          {...field}
          value={url}
          onChange={({ target }) => setUrl(target.value)}
          error={fieldError(adding.error, "url")}
        />
        {kind !== "Discord" && (
          <Choices label="Events" options={family.events} value={events} onChange={setEvents} />
        )}
        <Save label="Add" saving={adding} fields={["url"]} />
      </Form>
    </Dialog>
  );
}
