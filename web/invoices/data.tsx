import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { answer, api } from "../api/client.ts";
import { refresh } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { ConfirmButton } from "../ui/confirm.tsx";
import { download } from "../ui/download.ts";
import { ErrorNotice, Notice } from "../ui/states.tsx";
import { about, type Own } from "./queries.ts";

const MOST_SENDS = 1000;

async function exportData(address: string): Promise<void> {
  const params = { path: { address }, query: { limit: MOST_SENDS } };
  const file = await answer(
    api.GET("/api/invoices/preferences/{address}/export", { params, parseAs: "blob" }),
  );
  download(`invoice-alerts-${address}.json`, file);
}

export function OwnData({ address }: Own) {
  const [isErased, setErased] = useState(false);
  const exporting = useMutation({ mutationFn: exportData });
  async function erase() {
    await api.DELETE("/api/invoices/preferences/{address}/data", about(address));
    setErased(true);
    await refresh("invoices");
  }
  return (
    <Card
      title="Your data"
      lead="Your alerts, subscriptions and settings, and what was sent to you."
    >
      <div className="row">
        <Button busy={exporting.isPending} onClick={() => exporting.mutate(address)}>
          Export as JSON
        </Button>
        <ConfirmButton
          label="Erase my data"
          title="Erase your data?"
          action="Erase it"
          onConfirm={erase}
        >
          <p>
            Your subscriptions, settings and alerts are deleted for good. The invoices themselves
            are public, and stay on chain.
          </p>
        </ConfirmButton>
      </div>
      <ErrorNotice error={exporting.error} />
      {isErased && <Notice tone="good">Your data is erased.</Notice>}
    </Card>
  );
}
