import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../../api/client.ts";
import { fieldError } from "../../api/error.ts";
import { type Me, meQuery } from "../../api/me.ts";
import { refresh } from "../../api/queries.ts";
import { config } from "../../app/config.ts";
import { Button } from "../../ui/button.tsx";
import { Card } from "../../ui/card.tsx";
import { Field, Form } from "../../ui/field.tsx";
import { Save } from "../../ui/save.tsx";
import { Badge, ErrorNotice, Notice } from "../../ui/states.tsx";
import { changeProfile } from "../change-profile.ts";

const POLL_INTERVAL_MS = 5000;

const KINDS = {
  email: {
    channel: "email" as const,
    title: "Email",
    label: "Email address",
    // Browsers take no accents before the @ in a field of the type "email".
    type: "text",
    inputMode: "email" as const,
    autoComplete: "email",
    autoCapitalize: "none",
    proof: "link",
    inUse: "confirmedEmail" as const,
    hint: undefined,
  },
  phone: {
    channel: "sms" as const,
    title: "Phone",
    label: "Phone number",
    type: "tel",
    autoComplete: "tel",
    proof: "code",
    inUse: "confirmedPhone" as const,
    hint: "With the country code, as in +1 415 555 0123.",
  },
};

export function Contact({ me, kind }: { me: Me; kind: keyof typeof KINDS }) {
  const { channel, title, proof, inUse, ...field } = KINDS[kind];
  const stored = me[kind];
  const isConfirmed = me[`${kind}VerifiedAt`] !== null;
  const isWaiting = stored !== null && !isConfirmed;
  const previous = isWaiting ? me[inUse] : null;
  const [draft, setDraft] = useState<string>();
  const typed = draft ?? stored ?? "";
  const saving = useMutation({
    mutationFn: (value: string | null) => changeProfile({ [kind]: value }),
    onSuccess: () => setDraft(undefined),
  });
  // The link is opened elsewhere, perhaps on another device.
  useQuery({ ...meQuery, refetchInterval: kind === "email" && isWaiting && POLL_INTERVAL_MS });

  const flaw = fieldError(saving.error, kind);
  const isUnchanged = typed === stored;
  const standing = (
    <Badge tone={isConfirmed ? "good" : "warning"}>
      {isConfirmed ? "Confirmed" : "Unconfirmed"}
    </Badge>
  );
  const remove = stored && (
    <Button variant="quiet" onClick={() => saving.mutate(previous)}>
      {previous ? "Cancel the change" : "Remove"}
    </Button>
  );

  if (!config.channels.includes(channel)) {
    return (
      <Card
        title={title}
        actions={remove}
        lead={`This server is not set up to send ${channel === "sms" ? "texts" : "email"}.`}
      >
        {stored && <p>{stored}</p>}
        <ErrorNotice error={saving.error} />
      </Card>
    );
  }
  return (
    <Card title={title} actions={stored && standing}>
      <Form onSubmit={() => saving.mutate(typed)}>
        <Field
          {...field}
          value={typed}
          onChange={({ target }) => setDraft(target.value)}
          error={flaw}
        />
        {!flaw && <ErrorNotice error={saving.error} />}
        <div className="row">
          <Button
            type="submit"
            disabled={!typed.trim() || (isUnchanged && isConfirmed)}
            busy={saving.isPending}
          >
            Send {isUnchanged && isWaiting ? "another" : "a"} {proof}
          </Button>
          {remove}
        </div>
      </Form>
      {previous && <p>Until you confirm it, messages still go to {previous}.</p>}
      {isWaiting && kind === "email" && (
        <Notice>Open the link that we sent to {stored}. It works for 24 hours.</Notice>
      )}
      {isWaiting && kind === "phone" && <PhoneCode phone={stored} />}
    </Card>
  );
}

function PhoneCode({ phone }: { phone: string }) {
  const [code, setCode] = useState("");
  const confirming = useMutation({
    mutationFn: () => api.POST("/api/v1/creators/phone/verify", { body: { code } }),
    onSuccess: () => refresh("me"),
  });
  return (
    <Form onSubmit={confirming.mutate}>
      <Field
        label="Code"
        hint={`We texted it to ${phone}.`}
        inputMode="numeric"
        autoComplete="one-time-code"
        value={code}
        onChange={({ target }) => setCode(target.value)}
        error={fieldError(confirming.error, "code")}
      />
      <Save label="Confirm" saving={confirming} fields={["code"]} />
    </Form>
  );
}
