import { useState } from "react";
import { useLocation } from "wouter";
import { fieldError } from "../../api/error.ts";
import { refresh } from "../../api/queries.ts";
import { isUnseen, useNewSecret } from "../../api/use-new-secret.ts";
import { Button } from "../../ui/button.tsx";
import { Choices } from "../../ui/choices.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Field, Form } from "../../ui/field.tsx";
import { Save } from "../../ui/save.tsx";
import { Secret } from "../../ui/secret.tsx";
import { Segmented } from "../../ui/segmented.tsx";
import { billing, tips, type Webhook } from "./families.ts";

const PURPOSE = "add webhook";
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

/** The request outlives its dialog, so the secret is shown even if that was closed meanwhile. */
export function AddButton({ webhooks }: { webhooks: Webhook[] }) {
  const [, navigate] = useLocation();
  const [isAsking, setAsking] = useState(false);
  const [kind, setKind] = useState<keyof typeof KINDS>("Tips");
  const { family, field } = KINDS[kind];
  const [url, setUrl] = useState("");
  const [events, setEvents] = useState(family.defaultEvents);
  const open = (id: string) => navigate(`/dashboard/webhooks/${id}`);

  const adding = useNewSecret(PURPOSE, async (address: string, key) => {
    if (events.length === 0) throw new Error("Choose at least one event.");
    const format = kind === "Discord" ? "discord" : undefined;
    const added = await family.add({ url: address, events, format }, key);
    await refresh("webhooks");
    // Discord checks no signature, so its secret is of no use.
    if (added.format === "discord") open(added.id);
    return added;
  });

  // A twin may be the work of a request whose answer was lost, and whose secret is still owed.
  const isTwin =
    !isUnseen(PURPOSE) &&
    webhooks.some((each) => each.family === family && each.url === url.trim());

  function choose(chosen: typeof kind) {
    setKind(chosen);
    setEvents(KINDS[chosen].family.defaultEvents);
  }

  const added = adding.data;
  return (
    <>
      <Button variant="primary" busy={adding.isPending} onClick={() => setAsking(true)}>
        Add a webhook
      </Button>
      {added && added.format !== "discord" && (
        <Secret name="signing secret" text={added.secret} onClose={() => open(added.id)} />
      )}
      {isAsking && !added && (
        <Dialog title="Add a webhook" onClose={() => setAsking(false)}>
          <Form onSubmit={() => isTwin || adding.request(url.trim())}>
            <Segmented label="Kind" options={OPTIONS} value={kind} onChange={choose} />
            <Field
              label="URL"
              type="url"
              autoComplete="off"
              {...field}
              value={url}
              onChange={({ target }) => setUrl(target.value)}
              error={isTwin ? "You have this webhook already." : fieldError(adding.error, "url")}
            />
            {kind !== "Discord" && (
              <Choices label="Events" options={family.events} value={events} onChange={setEvents} />
            )}
            <Save label="Add" saving={adding} fields={["url"]} />
          </Form>
        </Dialog>
      )}
    </>
  );
}
