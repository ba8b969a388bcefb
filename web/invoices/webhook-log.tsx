import { useMutation, useQuery } from "@tanstack/react-query";
import { type Answer, answer, api } from "../api/client.ts";
import { refresh } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Badge, Empty, ErrorNotice, Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import styles from "./invoices.module.css";
import type { Subscription } from "./queries.ts";
import { inWords } from "./triggers.ts";

type Send = Answer<"/api/invoices/subscriptions/{id}/logs">["logs"][number];

const MOST_SHOWN = 100;

const REASONS: Partial<Record<string, string>> = {
  max_attempts_exhausted: "No retries are left.",
  permanent_error: "It was refused for good.",
  expired: "It waited too long.",
  skipped: "Webhooks were off in your settings.",
  paused: "It is kept until you resume.",
};

/** No invoice has the id 0. */
const isTest = ({ invoice_id: invoiceId }: Send) => invoiceId === 0;

const isoTime = (milliseconds: number) => new Date(milliseconds).toISOString();

export function WebhookLog({ webhook, onClose }: { webhook: Subscription; onClose: () => void }) {
  const id = String(webhook.id);
  const log = useQuery({
    queryKey: ["invoices", "log", id],
    queryFn: () => {
      const params = { path: { id }, query: { limit: MOST_SHOWN } };
      return answer(api.GET("/api/invoices/subscriptions/{id}/logs", { params }));
    },
    staleTime: 0,
    refetchInterval: 4000,
  });
  const resending = useMutation({
    mutationFn: (logId: number) =>
      api.POST("/api/invoices/subscriptions/{id}/logs/{logId}/resend", {
        params: { path: { id, logId: String(logId) } },
      }),
    onSuccess: () => refresh("invoices"),
  });

  const columns: Column<Send>[] = [
    {
      header: "Alert",
      cell: (send) =>
        isTest(send) ? "A test" : `Invoice #${send.invoice_id}: ${inWords([send.trigger])}`,
    },
    { header: "When", cell: (send) => <Time at={isoTime(send.updated_at)} /> },
    { header: "Outcome", cell: (send) => <Outcome send={send} /> },
    {
      header: "Action",
      align: "end",
      cell: (send) =>
        !isTest(send) &&
        !webhook.paused && (
          <Button
            size="small"
            busy={resending.isPending && resending.variables === send.id}
            onClick={() => resending.mutate(send.id)}
          >
            Send again
          </Button>
        ),
    },
  ];

  return (
    <Dialog title="Webhook log" wide onClose={onClose}>
      <p className={`muted ${styles.destination}`}>{webhook.destination}</p>
      <ErrorNotice error={resending.error} />
      <Loaded query={log}>
        {({ logs }) => (
          <>
            <Table
              label="Sends"
              columns={columns}
              rows={logs}
              rowKey={(send) => String(send.id)}
              empty={<Empty title="Nothing has been sent yet" />}
            />
            {logs.length === MOST_SHOWN && (
              <p className="muted small">These are the latest {MOST_SHOWN}.</p>
            )}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

function Outcome({ send }: { send: Send }) {
  const { status, reason, attempts, response_status: code, next_attempt_at: nextAt } = send;
  if (status === "success") return <Badge tone="good">Delivered</Badge>;
  return (
    <>
      {status === "failed" ? (
        <Badge tone="bad">Failed</Badge>
      ) : (
        <Badge tone="warning">Waiting</Badge>
      )}
      <p className="muted small">
        {attempts > 0 && (code === null ? "No answer came. " : `It answered ${code}. `)}
        {REASONS[reason ?? ""]}
        {nextAt !== null && (
          <>
            Next try <Time at={isoTime(nextAt)} />.
          </>
        )}
      </p>
    </>
  );
}
