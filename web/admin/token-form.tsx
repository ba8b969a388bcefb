import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../api/client.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Field, Form } from "../ui/field.tsx";
import { adminToken, isWrongToken } from "./operator.ts";

const WRONG = "This is not the server's ADMIN_TOKEN.";

async function unlock(typed: string): Promise<void> {
  const token = typed.trim().replace(/^(ADMIN_TOKEN=|Bearer )/, "");
  if (token === "") throw new Error("Enter the token.");
  // A header cannot carry other characters.
  if (/[^ -~]/.test(token)) throw new Error(WRONG);
  await api.GET("/api/admin/requeues", { headers: { authorization: `Bearer ${token}` } });
  adminToken.set(token);
}

export function TokenForm() {
  const [token, setToken] = useState("");
  const { mutate, error, isPending } = useMutation({ mutationFn: unlock });
  return (
    <Card>
      <Form onSubmit={() => mutate(token)}>
        <Field
          label="Admin token"
          type="password"
          autoComplete="off"
          hint="The server's ADMIN_TOKEN. A generated one is in DATA_DIR/secrets. It is kept for this tab only."
          error={isWrongToken(error) ? WRONG : error?.message}
          value={token}
          onChange={(event) => setToken(event.target.value)}
        />
        <Button type="submit" variant="primary" busy={isPending}>
          Unlock
        </Button>
      </Form>
    </Card>
  );
}
