import { useQuery } from "@tanstack/react-query";
import { figure } from "../../src/platform/words.ts";
import { api } from "../api/client.ts";
import { Card } from "../ui/card.tsx";
import { Badge, Empty, Loaded } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { asOperator, watched } from "./operator.ts";
import { deliveries } from "./wording.ts";

export function Requeues() {
  const audit = useQuery({
    ...watched,
    queryKey: ["admin", "requeues"],
    queryFn: () => asOperator((headers) => api.GET("/api/admin/requeues", { headers })),
  });
  return (
    <Card title="Latest requeues">
      <Loaded query={audit}>
        {({ requeues }) => (
          <Table
            label="Latest requeues"
            rows={requeues}
            rowKey={({ id }) => String(id)}
            empty={<Empty title="Nothing has been requeued" />}
            columns={[
              { header: "By", cell: ({ role, name }) => (role === "owner" ? "Its owner" : name) },
              { header: "Sent again", cell: ({ deliveryIds }) => deliveries(deliveryIds.length) },
              { header: "Outcome", cell: ({ outcomes }) => <Outcomes {...outcomes} /> },
              { header: "When", align: "end", cell: ({ requeuedAt }) => <Time at={requeuedAt} /> },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}

function Outcomes({
  delivered,
  pending,
  failed,
}: Record<"delivered" | "pending" | "failed", number>) {
  if (delivered + pending + failed === 0) return "No longer kept";
  return (
    <div className="row">
      {delivered > 0 && <Badge tone="good">{figure(delivered)} delivered</Badge>}
      {pending > 0 && <Badge tone="warning">{figure(pending)} waiting</Badge>}
      {failed > 0 && <Badge tone="bad">{figure(failed)} failed again</Badge>}
    </div>
  );
}
