import { type ReactNode, useState } from "react";
import { DAY } from "../../../src/platform/clock.ts";
import { count } from "../../../src/platform/words.ts";
import { refresh } from "../../api/queries.ts";
import { serverNow } from "../../api/server-time.ts";
import { Button } from "../../ui/button.tsx";
import { Card } from "../../ui/card.tsx";
import { ConfirmButton } from "../../ui/confirm.tsx";
import { Select } from "../../ui/field.tsx";
import { Paged } from "../../ui/paged.tsx";
import { Segmented } from "../../ui/segmented.tsx";
import { Empty, Notice } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { AttemptDialog } from "./attempt.tsx";
import type { Attempt, Webhook } from "./families.ts";
import { Fate, Result } from "./wording.tsx";

const POLL_INTERVAL_MS = 4000;
const SPANS = [
  { value: 0, label: "At any time" },
  { value: 1, label: "In the last 24 hours" },
  { value: 7, label: "In the last 7 days" },
];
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
  const [days, setDays] = useState(0);
  const [resent, setResent] = useState<number>();

  async function resend() {
    const since = days > 0 ? new Date(serverNow() - days * DAY).toISOString() : webhook.createdAt;
    setResent((await webhook.family.resendFailed(webhook.id, since)).resent);
    await refresh("deliveries");
  }

  return (
    <>
      <div className="row spread">
        {children}
        <ConfirmButton
          label="Resend all failed"
          size="small"
          title="Resend all failed?"
          action="Resend them"
          variant="primary"
          onConfirm={resend}
        >
          <Select
            label="Events that failed"
            hint="Those that still have a retry ahead keep their turn."
            options={SPANS}
            value={days}
            onChange={setDays}
          />
        </ConfirmButton>
      </div>
      {resent === 0 && <Notice>Nothing had failed for good, so nothing was sent again.</Notice>}
      {!!resent && <Notice tone="good">Sending {count(resent, "event")} again.</Notice>}
    </>
  );
}
