import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Dialog } from "../../ui/dialog.tsx";
import { Form, Select } from "../../ui/field.tsx";
import { refresh } from "../refresh.ts";
import { Save } from "../../ui/save.tsx";
import { Secret } from "../../ui/secret.tsx";
import type { Webhook } from "./families.ts";

export function Rotate({ webhook, onClose }: { webhook: Webhook; onClose: () => void }) {
  const { id, family } = webhook;
  const [overlapSeconds, setOverlap] = useState(0);
  const rotating = useMutation({
    mutationFn: () => family.rotate(id, overlapSeconds),
    onSuccess: () => refresh("webhooks"),
  });
  if (rotating.data) {
    return <Secret name="signing secret" text={rotating.data.secret} onClose={onClose} />;
  }
  return (
    <Dialog title="Rotate the secret?" onClose={onClose}>
      <Form onSubmit={rotating.mutate}>
        {family.canOverlap ? (
          <Select
            label="The old secret stops"
            hint="Until then, both secrets sign each request. After a leak, choose now."
            value={overlapSeconds}
            onChange={({ target }) => setOverlap(Number(target.value))}
          >
            <option value={0}>Now</option>
            <option value={3600}>In an hour</option>
            <option value={86_400}>In a day</option>
          </Select>
        ) : (
          <p>
            The old secret stops at once. Events that your server refuses meanwhile are retried.
          </p>
        )}
        <Save label="Rotate" saving={rotating} />
      </Form>
    </Dialog>
  );
}
