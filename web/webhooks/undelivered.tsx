import { useState } from "react";
import { DAY } from "../../src/platform/clock.ts";
import { count, figure } from "../../src/platform/words.ts";
import { answer, api } from "../api/client.ts";
import { refresh } from "../api/queries.ts";
import { serverNow } from "../api/server-time.ts";
import { Card } from "../ui/card.tsx";
import { ConfirmButton } from "../ui/confirm.tsx";
import { Select } from "../ui/field.tsx";
import { Paged } from "../ui/paged.tsx";
import { Notice } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import {
  at,
  ENDPOINT,
  pageAt,
  POLL_INTERVAL_MS,
  type UndeliveredEvent,
  type Webhook,
} from "./queries.ts";
import { Fate } from "./wording.tsx";

const SPANS = [
  { value: 0, label: "At any time" },
  { value: 1, label: "In the last 24 hours" },
  { value: 7, label: "In the last 7 days" },
];

const COLUMNS: Column<UndeliveredEvent>[] = [
  { header: "Event", cell: ({ eventType }) => <code>{eventType}</code> },
  { header: "Happened", cell: ({ createdAt }) => <Time at={createdAt} /> },
  { header: "Attempts", cell: ({ attempts }) => attempts },
];

/** The events that have not arrived, with the one action that sends them all. */
export function Undelivered({ webhook }: { webhook: Webhook }) {
  const { id, enabled, pendingCount, failedCount, events, mutedEvents } = webhook;
  const [days, setDays] = useState(0);
  const [outcome, setOutcome] = useState<string>();

  async function resend() {
    if (!enabled) await api.PATCH(ENDPOINT, { ...at(id), body: { enabled: true } });
    const since = days > 0 ? new Date(serverNow() - days * DAY).toISOString() : undefined;
    const { resent } = await answer(
      api.POST(`${ENDPOINT}/deliveries/resend`, { ...at(id), body: { since } }),
    );
    // The count leaves out what resuming has sent already.
    if (!enabled) setOutcome("Resumed. Sending what it missed.");
    else if (resent === 0) setOutcome("There was nothing to send again.");
    else setOutcome(`Sending ${count(resent, "event")} again.`);
    await refresh("webhooks", "deliveries");
  }

  const outcomeColumn: Column<UndeliveredEvent> = {
    header: "Outcome",
    align: "end",
    cell: (event) => <Fate of={event} isHeld={webhook.heldBy !== null} />,
  };
  const isEmpty = pendingCount + failedCount === 0;
  return (
    <Card title="Not delivered">
      <div className="row spread">
        <p className="muted">
          {isEmpty
            ? "No event is waiting, and none was given up."
            : `${figure(pendingCount)} waiting, ${figure(failedCount)} given up.`}
        </p>
        {!isEmpty && mutedEvents.length < events.length && (
          <ConfirmButton
            label={enabled ? "Resend all failed" : "Resume and send all"}
            size="small"
            title="Send all that was missed?"
            action="Resend them"
            variant="primary"
            onConfirm={resend}
          >
            <Select
              label="Events that were given up"
              hint="Those that are waiting are sent now too."
              options={SPANS}
              value={days}
              onChange={setDays}
            />
          </ConfirmButton>
        )}
      </div>
      {webhook.heldBy && <Holder id={id} event={webhook.heldBy} />}
      {outcome && <Notice>{outcome}</Notice>}
      {!isEmpty && (
        <Paged
          queryKey={["deliveries", id, "undelivered"]}
          load={(cursor) => answer(api.GET(`${ENDPOINT}/undelivered`, pageAt(id, { cursor })))}
          refetchInterval={2 * POLL_INTERVAL_MS}
        >
          {(rows) => (
            <Table
              label="Not delivered"
              columns={[...COLUMNS, outcomeColumn]}
              rows={rows}
              rowKey={({ eventId }) => eventId}
              empty={null}
            />
          )}
        </Paged>
      )}
    </Card>
  );
}

/** The failure that an ordered webhook waits for. */
function Holder({ id, event }: { id: string; event: UndeliveredEvent }) {
  const { eventId, eventType, createdAt, attempts } = event;
  async function skip() {
    const { skipped } = await answer(
      api.POST(`${ENDPOINT}/skip`, { ...at(id), body: { eventId } }),
    );
    await refresh("webhooks", "deliveries");
    if (skipped === 0) throw new Error("It is being tried again just now, so it was not skipped.");
  }
  return (
    <>
      <Notice tone="warning">
        The <code>{eventType}</code> from <Time at={createdAt} /> has failed{" "}
        {count(attempts, "time")}, and holds back the events after it. <Fate of={event} />.
      </Notice>
      <div className="row">
        <ConfirmButton
          key={eventId}
          label="Skip it"
          size="small"
          title="Skip this event?"
          action="Skip and go on"
          onConfirm={skip}
        >
          <p>
            It is given up, with the rest of its batch if it is in one. You can still resend it
            later.
          </p>
        </ConfirmButton>
      </div>
    </>
  );
}
