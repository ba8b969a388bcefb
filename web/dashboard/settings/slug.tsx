import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { answer, api } from "../../api/client.ts";
import { fieldError } from "../../api/error.ts";
import type { Me } from "../../api/me.ts";
import { config } from "../../app/config.ts";
import { Card } from "../../ui/card.tsx";
import { CopyField } from "../../ui/copy.tsx";
import { Form } from "../../ui/field.tsx";
import { Save } from "../../ui/save.tsx";
import { SlugField } from "../../ui/slug-field.tsx";
import { showProfile } from "../change-profile.ts";

export function Slug({ me }: { me: Me }) {
  const [slug, setSlug] = useState(me.slug);
  const renaming = useMutation({
    mutationFn: () => answer(api.PATCH("/api/v1/creators/me/slug", { body: { slug } })),
    onSuccess: (renamed) => setSlug(showProfile(renamed).slug),
  });
  return (
    <Card title="Your link" actions={<a href={`/api/v1/qr/${me.slug}/png?width=1024`}>QR code</a>}>
      <CopyField label="Your page" text={`${config.appUrl}/${me.slug}`} />
      <Form onSubmit={renaming.mutate}>
        <SlugField
          label="Username"
          hint={`Your old link, QR code and overlay link stop working, and you must wait before changing it again. Your jar stays ${me.jarId}.`}
          value={slug}
          onChange={({ target }) => {
            setSlug(target.value);
            renaming.reset();
          }}
          error={fieldError(renaming.error, "slug")}
        />
        <Save label="Change username" saving={renaming} done="Changed" fields={["slug"]} />
      </Form>
    </Card>
  );
}
