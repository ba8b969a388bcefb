import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { type Answer, answer, api } from "../../api/client.ts";
import { fieldError } from "../../api/error.ts";
import { refresh } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { Card } from "../../ui/card.tsx";
import { ConfirmButton } from "../../ui/confirm.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Field, Form } from "../../ui/field.tsx";
import { Save } from "../../ui/save.tsx";
import { Secret } from "../../ui/secret.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { Section } from "../section.tsx";

type ApiKey = Answer<"/api/v1/api-keys">["apiKeys"][number];

async function revoke(id: string) {
  await api.DELETE("/api/v1/api-keys/{id}", { params: { path: { id } } });
  await refresh("keys");
}

const COLUMNS: Column<ApiKey>[] = [
  { header: "Name", cell: ({ name }) => <strong>{name}</strong> },
  { header: "Key", cell: ({ lastFour }) => <code>lbk_…{lastFour}</code> },
  { header: "Last used", cell: ({ lastUsedAt: at }) => (at ? <Time at={at} /> : "Never") },
  { header: "Created", cell: ({ createdAt }) => <Time at={createdAt} /> },
  {
    header: "Action",
    align: "end",
    cell: ({ id, name }) => (
      <ConfirmButton
        label="Revoke"
        size="small"
        title={`Revoke “${name}”?`}
        action="Revoke key"
        onConfirm={() => revoke(id)}
      >
        <p>Every request with this key is refused from now on.</p>
      </ConfirmButton>
    ),
  },
];

export function ApiKeys() {
  const [isAdding, setAdding] = useState(false);
  const keys = useQuery({ queryKey: ["keys"], queryFn: () => answer(api.GET("/api/v1/api-keys")) });
  return (
    <Section
      title="API keys"
      lead="With a key, your server opens orders and subscriptions."
      actions={
        <Button variant="primary" onClick={() => setAdding(true)}>
          Create a key
        </Button>
      }
    >
      <Card>
        <Loaded query={keys}>
          {({ apiKeys }) => (
            <Table
              label="API keys"
              columns={COLUMNS}
              rows={apiKeys}
              rowKey={({ id }) => id}
              empty={<Empty title="No keys yet">Create one for each shop or script.</Empty>}
            />
          )}
        </Loaded>
      </Card>
      {isAdding && <NewKey onClose={() => setAdding(false)} />}
    </Section>
  );
}

function NewKey({ onClose }: { onClose: () => void }) {
  const [name, setName] = useState("");
  const creating = useMutation({
    mutationFn: () => answer(api.POST("/api/v1/api-keys", { body: { name } })),
    onSuccess: () => refresh("keys"),
  });
  if (creating.data)
    return <Secret name="API key" text={creating.data.apiKey.key} onClose={onClose} />;
  return (
    <Dialog title="Create a key" onClose={onClose}>
      <Form onSubmit={creating.mutate}>
        <Field
          label="Name"
          placeholder="My shop"
          value={name}
          onChange={({ target }) => setName(target.value)}
          error={fieldError(creating.error, "name")}
        />
        <Save label="Create" saving={creating} fields={["name"]} />
      </Form>
    </Dialog>
  );
}
