import { type ReactNode, useState } from "react";
import { serverNow } from "../../api/server-time.ts";
import { Button } from "../../ui/button.tsx";
import { Card } from "../../ui/card.tsx";
import { Select } from "../../ui/field.tsx";
import { Segmented } from "../../ui/segmented.tsx";
import { Empty, Notice } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { Confirm } from "../../ui/confirm.tsx";
import { count } from "../count.ts";
import { Paged } from "../../ui/paged.tsx";
import { refresh } from "../refresh.ts";
import { AttemptDialog } from "./attempt.tsx";
import type { Attempt, Webhook } from "./families.ts";
import { Fate, Result } from "./wording.tsx";

const POLL_INTERVAL_MS = 4000;
const DAY_MS = 86_400_000;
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
      <ResendFailed webhook={webhook}>
        <Segmented label="Show" options={FILTERS} value={success} onChange={setSuccess} />
      </ResendFailed>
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

/** `children` share the button's row. */
function ResendFailed({ webhook, children }: { webhook: Webhook; children: ReactNode }) {
  const [isAsking, setAsking] = useState(false);
  const [days, setDays] = useState(0);
  const [resent, setResent] = useState<number>();

  async function resend() {
    const since =
      days > 0 ? new Date(serverNow() - days * DAY_MS).toISOString() : webhook.createdAt;
    setResent((await webhook.family.resendFailed(webhook.id, since)).resent);
    await refresh("deliveries");
  }

  return (
    <>
      <div className="row spread">
        {children}
        <Button size="small" onClick={() => setAsking(true)}>
          Resend all failed
        </Button>
      </div>
      {resent === 0 && <Notice>Nothing had failed for good, so nothing was sent again.</Notice>}
      {!!resent && <Notice tone="good">Sending {count(resent, "event")} again.</Notice>}
      {isAsking && (
        <Confirm
          title="Resend all failed?"
          action="Resend them"
          variant="primary"
          onConfirm={resend}
          onClose={() => setAsking(false)}
        >
          <Select
            label="Events that failed"
            hint="Those that still have a retry ahead keep their turn."
            value={days}
            onChange={({ target }) => setDays(Number(target.value))}
          >
            <option value={0}>At any time</option>
            <option value={1}>In the last 24 hours</option>
            <option value={7}>In the last 7 days</option>
          </Select>
        </Confirm>
      )}
    </>
  );
}
