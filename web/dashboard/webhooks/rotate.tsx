import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { refresh } from "../../api/queries.ts";
import { Dialog } from "../../ui/dialog.tsx";
import { Form, Select } from "../../ui/field.tsx";
import { Save } from "../../ui/save.tsx";
import { Secret } from "../../ui/secret.tsx";
import type { Webhook } from "./families.ts";

const OVERLAPS = [
  { value: 0, label: "Now" },
  { value: 3600, label: "In an hour" },
  { value: 86_400, label: "In a day" },
];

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
            options={OVERLAPS}
            value={overlapSeconds}
            onChange={setOverlap}
          />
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
