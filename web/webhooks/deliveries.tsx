import { useState } from "react";
import { answer, api } from "../api/client.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Paged } from "../ui/paged.tsx";
import { Segmented } from "../ui/segmented.tsx";
import { Empty } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { AttemptDialog } from "./attempt.tsx";
import { EarlierEvents } from "./earlier.tsx";
import { type Attempt, ENDPOINT, pageAt, POLL_INTERVAL_MS, type Webhook } from "./queries.ts";
import { Carried, Fate, Result } from "./wording.tsx";

const FILTERS = [
  { value: undefined, label: "All" },
  { value: "true", label: "Succeeded" },
  { value: "false", label: "Failed" },
];

export function Deliveries({ webhook }: { webhook: Webhook }) {
  const { id } = webhook;
  const [success, setSuccess] = useState<string>();
  const [openId, setOpenId] = useState<string>();
  const [isChoosing, setChoosing] = useState(false);
  const columns: Column<Attempt>[] = [
    { header: "Answer", cell: (attempt) => <Result of={attempt} /> },
    { header: "Event", cell: (attempt) => <Carried by={attempt} /> },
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
      <div className="row spread">
        <Segmented label="Show" options={FILTERS} value={success} onChange={setSuccess} />
        <Button size="small" onClick={() => setChoosing(true)}>
          Earlier events
        </Button>
      </div>
      <Paged
        queryKey={["deliveries", id, "list", success]}
        load={(cursor) =>
          answer(api.GET(`${ENDPOINT}/deliveries`, pageAt(id, { success, cursor })))
        }
        refetchInterval={POLL_INTERVAL_MS}
      >
        {(attempts) => (
          <Table
            label="Deliveries"
            columns={columns}
            rows={attempts}
            rowKey={(attempt) => attempt.id}
            empty={<Empty title="No deliveries to show">Each attempt is listed here.</Empty>}
          />
        )}
      </Paged>
      {isChoosing && <EarlierEvents endpointId={id} onClose={() => setChoosing(false)} />}
      {openId && (
        <AttemptDialog webhook={webhook} attemptId={openId} onClose={() => setOpenId(undefined)} />
      )}
    </Card>
  );
}
