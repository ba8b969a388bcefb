import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { type Answer, api } from "../api/client.ts";
import { refresh } from "../api/queries.ts";
import { store } from "../app/store.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Field, Form } from "../ui/field.tsx";
import { asOperator } from "./operator.ts";
import { type Filters, REASONS } from "./wording.ts";

export type Delivery = Answer<"/api/admin/deliveries">["deliveries"][number];
export type Choice = { one: Delivery } | { filters: Filters };

const lastName = store("");

async function requeue(choice: Choice, operator: string): Promise<number> {
  if (operator.trim() === "") throw new Error("Enter your name.");
  lastName.set(operator);
  const { requeued } = await asOperator((headers) =>
    "one" in choice
      ? api.POST("/api/admin/deliveries/{id}/requeue", {
          headers,
          params: { path: { id: choice.one.id } },
          body: { operator },
        })
      : api.POST("/api/admin/deliveries/requeue", {
          headers,
          body: { operator, ...choice.filters, all: true },
        }),
  );
  await refresh("admin");
  return requeued;
}

interface RequeueDialogProps {
  choice: Choice;
  onDone: (requeued: number) => void;
  onClose: () => void;
}

export function RequeueDialog({ choice, onDone, onClose }: RequeueDialogProps) {
  const [name, setName] = useState(lastName.get() ?? "");
  const requeuing = useMutation({
    mutationFn: () => requeue(choice, name),
    onSuccess(requeued) {
      onDone(requeued);
      onClose();
    },
  });
  return (
    <Dialog title={"one" in choice ? "Requeue a delivery" : "Requeue in bulk"} onClose={onClose}>
      <Form onSubmit={requeuing.mutate}>
        {"one" in choice ? <One {...choice.one} /> : <Many {...choice.filters} />}
        <Field
          label="Your name"
          hint="For the audit record."
          maxLength={100}
          error={requeuing.error?.message}
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
        <Button type="submit" variant="primary" busy={requeuing.isPending}>
          Send again
        </Button>
      </Form>
    </Dialog>
  );
}

function One({ id, eventId, recipient, outcomeReason, lastError }: Delivery) {
  const { label, remedy } = REASONS[outcomeReason ?? ""] ?? {};
  return (
    <>
      <p>
        {label}. {remedy}
      </p>
      <pre>
        {`Delivery  ${id}\nEvent     ${eventId}\nFor       ${recipient}`}
        {lastError && `\n\n${lastError}`}
      </pre>
    </>
  );
}

function Many({ reason, channel, product }: Filters) {
  const filters = [REASONS[reason ?? ""]?.label, channel, product].filter(Boolean);
  return (
    <p>
      This sends every failed delivery again{filters.length > 0 && ` (${filters.join(", ")})`},
      including those that the list has not loaded.
    </p>
  );
}
