import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../api/client.ts";
import { refresh } from "../api/queries.ts";
import { store } from "../app/store.ts";
import { Button } from "../ui/button.tsx";
import { CHANNEL_LABELS } from "../ui/channels.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Facts } from "../ui/facts.tsx";
import { Field, Form } from "../ui/field.tsx";
import { asOperator } from "./operator.ts";
import { type Delivery, type Filters, PRODUCTS, REASONS, recipientOf } from "./wording.ts";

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

function One(delivery: Delivery) {
  const { id, eventType, outcomeReason, lastError } = delivery;
  const { label, remedy } = REASONS[outcomeReason ?? ""] ?? {};
  return (
    <>
      <p>
        {label}. {remedy}
      </p>
      <Facts of={{ For: recipientOf(delivery), Event: <code>{eventType}</code>, Delivery: id }} />
      {lastError && <pre>{lastError}</pre>}
    </>
  );
}

function Many({ reason, channel, product, search }: Filters) {
  const filters = [
    REASONS[reason ?? ""]?.label,
    (CHANNEL_LABELS as Record<string, string>)[channel ?? ""],
    PRODUCTS[product ?? ""],
    search && `“${search}”`,
  ].filter(Boolean);
  return (
    <p>
      This sends every failed delivery again{filters.length > 0 && ` (${filters.join(", ")})`},
      including those that the list has not loaded.
    </p>
  );
}
