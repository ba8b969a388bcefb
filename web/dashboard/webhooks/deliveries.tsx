import { useState } from "react";
import { Button } from "../../ui/button.tsx";
import { Card } from "../../ui/card.tsx";
import { Paged } from "../../ui/paged.tsx";
import { Segmented } from "../../ui/segmented.tsx";
import { Empty } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { AttemptDialog } from "./attempt.tsx";
import { type Attempt, POLL_INTERVAL_MS, type Webhook } from "./families.ts";
import { Fate, Result } from "./wording.tsx";

const FILTERS = [
  { value: undefined, label: "All" },
  { value: "true", label: "Succeeded" },
  { value: "false", label: "Failed" },
];

/** Pages that go by offset overlap when an attempt is made between them. */
const distinct = (attempts: Attempt[]) => [...new Map(attempts.map((a) => [a.id, a])).values()];

export function Deliveries({ webhook }: { webhook: Webhook }) {
  const { id, family } = webhook;
  const [success, setSuccess] = useState<string>();
  const [openId, setOpenId] = useState<string>();
  const columns: Column<Attempt>[] = [
    { header: "Answer", cell: (attempt) => <Result of={attempt} /> },
    { header: "Event", cell: ({ eventType }) => <code>{eventType ?? "webhook.test"}</code> },
    { header: "Attempt", cell: ({ attempt }) => attempt },
    { header: "Sent", cell: ({ attemptedAt }) => <Time at={attemptedAt} /> },
    { header: "Outcome", cell: (attempt) => <Fate of={attempt} /> },
    {
      header: "Details",
      align: "end",
      cell: (attempt) => (
        <Button size="small" onClick={() => setOpenId(attempt.id)}>
          View
        </Button>
      ),
    },
  ];
  return (
    <Card title="Deliveries">
      <div className="row">
        <Segmented label="Show" options={FILTERS} value={success} onChange={setSuccess} />
      </div>
      <Paged
        queryKey={["deliveries", id, "list", success]}
        load={(cursor) => family.attempts(id, { success, cursor })}
        refetchInterval={POLL_INTERVAL_MS}
      >
        {(attempts) => (
          <Table
            label="Deliveries"
            columns={columns}
            rows={distinct(attempts)}
            rowKey={(attempt) => attempt.id}
            empty={<Empty title="No deliveries to show">Each attempt is listed here.</Empty>}
          />
        )}
      </Paged>
      {openId && (
        <AttemptDialog webhook={webhook} attemptId={openId} onClose={() => setOpenId(undefined)} />
      )}
    </Card>
  );
}
