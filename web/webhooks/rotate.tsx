import { useState } from "react";
import { answer, api } from "../api/client.ts";
import { refresh } from "../api/queries.ts";
import { useNewSecret } from "../api/use-new-secret.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Form, Select } from "../ui/field.tsx";
import { Save } from "../ui/save.tsx";
import { Secret } from "../ui/secret.tsx";
import { ErrorNotice } from "../ui/states.tsx";
import { ENDPOINT, once, type Webhook } from "./queries.ts";

const OVERLAPS = [
  { value: 0, label: "Now" },
  { value: 3600, label: "In an hour" },
  { value: 86_400, label: "In a day" },
];

/** The request outlives its dialog, so the secret is shown even if that was closed meanwhile. */
export function RotateButton({ webhook: { id } }: { webhook: Webhook }) {
  const [isAsking, setAsking] = useState(false);
  const [overlapSeconds, setOverlap] = useState(0);
  const rotating = useNewSecret(`rotate ${id}`, async (overlap: number, key) => {
    const options = { params: { path: { id }, ...once(key) }, body: { overlapSeconds: overlap } };
    const { secret } = await answer(api.POST(`${ENDPOINT}/rotate_secret`, options));
    void refresh("webhooks");
    return secret;
  });

  function finish() {
    rotating.reset();
    setAsking(false);
    setOverlap(0);
  }

  return (
    <>
      <Button size="small" busy={rotating.isPending} onClick={() => setAsking(true)}>
        Rotate secret
      </Button>
      {!isAsking && <ErrorNotice error={rotating.error} />}
      {rotating.data && <Secret name="signing secret" text={rotating.data} onClose={finish} />}
      {isAsking && !rotating.data && (
        <Dialog title="Rotate the secret?" onClose={() => setAsking(false)}>
          <Form onSubmit={() => rotating.request(overlapSeconds)}>
            <Select
              label="The old secret stops"
              hint="Until then, both secrets sign each request. After a leak, choose now."
              options={OVERLAPS}
              value={overlapSeconds}
              onChange={setOverlap}
            />
            <Save label="Rotate" saving={rotating} />
          </Form>
        </Dialog>
      )}
    </>
  );
}
