import { useQuery } from "@tanstack/react-query";
import { figure } from "../../src/platform/words.ts";
import { answer, api } from "../api/client.ts";
import { Card } from "../ui/card.tsx";
import { CHANNEL_LABELS } from "../ui/channels.ts";
import { Badge, Loaded, Notice } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { asOperator, watched } from "./operator.ts";

const BADGES = {
  ok: <Badge tone="good">Working</Badge>,
  blocked: <Badge tone="bad">Blocked</Badge>,
  not_configured: <Badge>Not set up</Badge>,
};

async function readChannels() {
  const [health, queue] = await Promise.all([
    answer(api.GET("/api/v1/health/channels")),
    asOperator((headers) => api.GET("/api/admin/deliveries/queue", { headers })),
  ]);
  return queue.channels.map((depth) => ({
    ...depth,
    ...health.channels.find(({ channel }) => channel === depth.channel),
  }));
}

export function Channels() {
  const channels = useQuery({ ...watched, queryKey: ["admin", "channels"], queryFn: readChannels });
  return (
    <Card
      title="Channels and queue"
      lead="A delivery waits for a retry, a paused webhook, a limit or the end of quiet hours."
    >
      <Loaded query={channels}>
        {(rows) => (
          <>
            {rows
              .filter(({ problem }) => problem)
              .map(({ channel, problem }) => (
                <Notice key={channel} tone="bad">
                  {CHANNEL_LABELS[channel]}: {problem}
                </Notice>
              ))}
            <Table
              label="Channels"
              rows={rows}
              rowKey={({ channel }) => channel}
              empty={null}
              columns={[
                {
                  header: "Channel",
                  cell: (row) => <strong>{CHANNEL_LABELS[row.channel]}</strong>,
                },
                { header: "Status", cell: ({ status }) => status && BADGES[status] },
                { header: "Ready", align: "end", cell: ({ ready }) => figure(ready) },
                { header: "Waiting", align: "end", cell: ({ waiting }) => figure(waiting) },
                { header: "Held for a digest", align: "end", cell: ({ held }) => figure(held) },
                {
                  header: "Oldest due",
                  align: "end",
                  cell: ({ oldestDueAt: at }) => (at ? <Time at={at} /> : "None"),
                },
              ]}
            />
          </>
        )}
      </Loaded>
    </Card>
  );
}
