import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { answer, api } from "../api/client.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { ErrorNotice, Notice } from "../ui/states.tsx";
import { ConfirmButton } from "./confirm-button.tsx";
import { about, type Own } from "./queries.ts";

const MOST_SENDS = 1000;

async function download(address: string): Promise<void> {
  const params = { path: { address }, query: { limit: MOST_SENDS } };
  const file = await answer(
    api.GET("/api/invoices/preferences/{address}/export", { params, parseAs: "blob" }),
  );
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = `invoice-alerts-${address}.json`;
  link.click();
  URL.revokeObjectURL(link.href);
}

export function OwnData({ address }: Own) {
  const [isErased, setErased] = useState(false);
  const exporting = useMutation({ mutationFn: download });
  async function erase() {
    await api.DELETE("/api/invoices/preferences/{address}/data", about(address));
    setErased(true);
  }
  return (
    <Card title="Your data" lead="Your subscriptions, these settings, and what was sent to you.">
      <div className="row">
        <Button busy={exporting.isPending} onClick={() => exporting.mutate(address)}>
          Export as JSON
        </Button>
        <ConfirmButton
          label="Erase my data"
          question="Erase your data?"
          confirmation="Erase it"
          action={erase}
        >
          Your subscriptions, settings and alerts are deleted for good. The invoices themselves are
          public, and stay on chain.
        </ConfirmButton>
      </div>
      <ErrorNotice error={exporting.error} />
      {isErased && <Notice tone="good">Your data is erased.</Notice>}
    </Card>
  );
}
