import { useQuery } from "@tanstack/react-query";
import { api } from "../api/client.ts";
import { Card } from "../ui/card.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { asOperator } from "./operator.ts";
import { deliveries } from "./wording.ts";

export function Requeues() {
  const audit = useQuery({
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
              { header: "When", align: "end", cell: ({ requeuedAt }) => <Time at={requeuedAt} /> },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}
