import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { type Answer, answer, api } from "../../api/client.ts";
import { ApiError, fieldError } from "../../api/error.ts";
import { refresh } from "../../api/queries.ts";
import { useNewSecret } from "../../api/use-new-secret.ts";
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
  try {
    await api.DELETE("/api/v1/api-keys/{id}", { params: { path: { id } } });
  } catch (error) {
    // Another tab, or an earlier try whose answer was lost, has done it.
    if (!(error instanceof ApiError && error.status === 404)) throw error;
  }
  await refresh("keys");
}

let underWay: ReturnType<typeof post> | undefined;

/** A double click makes one request: of two, either could be the one that replaces the other's key. */
function create(name: string, key: string) {
  return (underWay ??= post(name, key).finally(() => (underWay = undefined)));
}

async function post(name: string, key: string) {
  const params = { header: { "idempotency-key": key } };
  const { apiKey } = await answer(api.POST("/api/v1/api-keys", { params, body: { name } }));
  void refresh("keys");
  return apiKey;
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
  const creating = useNewSecret("api-key", create);
  if (creating.data) return <Secret name="API key" text={creating.data.key} onClose={onClose} />;
  return (
    <Dialog title="Create a key" onClose={onClose}>
      <Form onSubmit={() => creating.request(name)}>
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
