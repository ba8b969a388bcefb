import type { ChangeEvent } from "react";
import { fieldError } from "../../api/error.ts";
import { type Me } from "../../api/me.ts";
import { Avatar } from "../../ui/avatar.tsx";
import { Card } from "../../ui/card.tsx";
import { Field, Form, TextArea } from "../../ui/field.tsx";
import { Save } from "../../ui/save.tsx";
import { useEdit } from "../../ui/use-edit.ts";
import { changeProfile } from "../change-profile.ts";

export function Profile({ me }: { me: Me }) {
  const { displayName, bio, avatarUrl } = me;
  const stored = { displayName: displayName ?? "", bio: bio ?? "", avatarUrl: avatarUrl ?? "" };
  const edit = useEdit<typeof stored>(stored, changeProfile);
  const field = (name: keyof typeof stored) => ({
    value: edit.values[name],
    error: fieldError(edit.saving.error, name),
    onChange({ target }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) {
      edit.change({ [name]: target.value });
    },
  });
  return (
    <Card
      title="Profile"
      lead="What supporters see on your page."
      actions={<Avatar name={displayName ?? me.slug} url={avatarUrl} />}
    >
      <Form onSubmit={edit.submit}>
        <Field label="Display name" maxLength={80} autoComplete="name" {...field("displayName")} />
        <TextArea label="About you" maxLength={300} {...field("bio")} />
        <Field
          label="Link to a picture"
          type="url"
          placeholder="https://"
          {...field("avatarUrl")}
        />
        <Save label="Save profile" saving={edit.saving} fields={Object.keys(stored)} />
      </Form>
    </Card>
  );
}
