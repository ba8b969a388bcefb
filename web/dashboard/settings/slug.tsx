import { answer, api } from "../../api/client.ts";
import { fieldError } from "../../api/error.ts";
import type { Me } from "../../api/me.ts";
import { config } from "../../app/config.ts";
import { Card } from "../../ui/card.tsx";
import { CopyField } from "../../ui/copy.tsx";
import { Form } from "../../ui/field.tsx";
import { Save } from "../../ui/save.tsx";
import { SlugField } from "../../ui/slug-field.tsx";
import { useEdit } from "../../ui/use-edit.ts";
import { showProfile } from "../change-profile.ts";

export function Slug({ me }: { me: Me }) {
  const edit = useEdit({ slug: me.slug }, async ({ slug = me.slug }) =>
    showProfile(await answer(api.PATCH("/api/v1/creators/me/slug", { body: { slug } }))),
  );
  return (
    <Card title="Your link" actions={<a href={`/api/v1/qr/${me.slug}/png?width=1024`}>QR code</a>}>
      <CopyField label="Your page" text={`${config.appUrl}/${me.slug}`} />
      <Form onSubmit={edit.submit}>
        <SlugField
          label="Username"
          hint={`Your old link, QR code and overlay link stop working. Your jar stays ${me.jarId}.`}
          value={edit.values.slug}
          onChange={({ target }) => edit.change({ slug: target.value })}
          error={fieldError(edit.saving.error, "slug")}
        />
        <Save label="Change username" saving={edit.saving} done="Changed" fields={["slug"]} />
      </Form>
    </Card>
  );
}
