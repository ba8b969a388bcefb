import { fieldError } from "../../api/error.ts";
import { refresh } from "../../api/queries.ts";
import { Choices } from "../../ui/choices.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Field, Form } from "../../ui/field.tsx";
import { Save } from "../../ui/save.tsx";
import { useEdit } from "../../ui/use-edit.ts";
import type { Webhook } from "./families.ts";

export function EditDialog({ webhook, onClose }: { webhook: Webhook; onClose: () => void }) {
  const { id, family, url, format } = webhook;
  const events: readonly string[] = webhook.events;
  const edit = useEdit({ url, events }, async (changes) => {
    if (changes.events?.length === 0) throw new Error("Choose at least one event.");
    await family.change(id, changes);
    await refresh("webhooks");
    onClose();
  });
  return (
    <Dialog title="Edit the webhook" onClose={onClose}>
      <Form onSubmit={edit.submit}>
        <Field
          label="URL"
          type="url"
          autoComplete="off"
          hint="Events that are waiting go to the new address. The secret stays."
          value={edit.values.url}
          onChange={({ target }) => edit.change({ url: target.value })}
          error={fieldError(edit.saving.error, "url")}
        />
        {format !== "discord" && (
          <Choices
            label="Events"
            options={family.events}
            value={edit.values.events}
            onChange={(chosen) => edit.change({ events: chosen })}
          />
        )}
        <Save label="Save" saving={edit.saving} fields={["url"]} />
      </Form>
    </Dialog>
  );
}
