import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { figure } from "../../src/platform/words.ts";
import { api } from "../api/client.ts";
import { Card } from "../ui/card.tsx";
import { CHANNEL_LABELS } from "../ui/channels.ts";
import { Loaded } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { CheckBadge } from "./checks.tsx";
import { asOperator, watched } from "./operator.ts";

export function Channels() {
  const queue = useQuery({
    ...watched,
    queryKey: ["admin", "channels"],
    queryFn: () => asOperator((headers) => api.GET("/api/admin/deliveries/queue", { headers })),
  });
  return (
    <Card
      title="Channels and queue"
      lead="A delivery waits for a retry, a paused webhook, a limit or the end of quiet hours."
    >
      <Loaded query={queue}>
        {({ channels }) => (
          <Table
            label="Channels"
            rows={channels}
            rowKey={({ channel }) => channel}
            empty={null}
            columns={[
              {
                header: "Channel",
                cell: (row) => <strong>{CHANNEL_LABELS[row.channel]}</strong>,
              },
              { header: "Status", cell: ({ channel }) => <CheckBadge name={channel} /> },
              { header: "Ready", align: "end", cell: ({ ready }) => figure(ready) },
              {
                header: "Waiting",
                align: "end",
                cell: ({ waiting }) =>
                  waiting > 0 ? <Link href="/admin/waiting">{figure(waiting)}</Link> : 0,
              },
              { header: "Held for a digest", align: "end", cell: ({ held }) => figure(held) },
              {
                header: "Oldest due",
                align: "end",
                cell: ({ oldestDueAt: at }) => (at ? <Time at={at} /> : "None"),
              },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}
