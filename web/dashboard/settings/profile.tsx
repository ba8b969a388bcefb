import { useMutation } from "@tanstack/react-query";
import { type ChangeEvent, useState } from "react";
import { fieldError } from "../../api/error.ts";
import { type Me } from "../../api/me.ts";
import { Avatar } from "../../ui/avatar.tsx";
import { Card } from "../../ui/card.tsx";
import { Field, Form, TextArea } from "../../ui/field.tsx";
import { Save } from "../../ui/save.tsx";
import { changeProfile } from "../change-profile.ts";

export function Profile({ me }: { me: Me }) {
  const { displayName, bio, avatarUrl } = me;
  const [draft, setDraft] = useState({ displayName, bio, avatarUrl });
  const saving = useMutation({ mutationFn: changeProfile });
  const field = (name: keyof typeof draft) => ({
    value: draft[name] ?? "",
    error: fieldError(saving.error, name),
    onChange({ target }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) {
      setDraft({ ...draft, [name]: target.value });
      saving.reset();
    },
  });
  return (
    <Card
      title="Profile"
      lead="What supporters see on your page."
      actions={<Avatar name={displayName ?? me.slug} url={avatarUrl} />}
    >
      <Form onSubmit={() => saving.mutate(draft)}>
        <Field label="Display name" maxLength={80} autoComplete="name" {...field("displayName")} />
        <TextArea label="About you" maxLength={300} {...field("bio")} />
        <Field
          label="Link to a picture"
          type="url"
          placeholder="https://"
          {...field("avatarUrl")}
        />
        <Save label="Save profile" saving={saving} fields={Object.keys(draft)} />
      </Form>
    </Card>
  );
}
