import { useMutation } from "@tanstack/react-query";
import { type Answer, answer, api } from "../api/client.ts";
import { refresh } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { PAGE_SIZE, Paged } from "../ui/paged.tsx";
import { Empty, ErrorNotice } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { at } from "./queries.ts";
import styles from "./webhooks.module.css";

type Event = Answer<"/v1/events/{id}">;

/** An invoice's event has a subject. The others are known by the id that their receiver sees. */
function about({ id, data }: Event) {
  if ("subject" in data && typeof data.subject === "string") return data.subject;
  return <code className={styles.url}>{id}</code>;
}

/** The stored events of an endpoint's types, also those from before it was added. */
export function EarlierEvents({
  endpointId,
  onClose,
}: {
  endpointId: string;
  onClose: () => void;
}) {
  const query = { endpointId, order: "desc", limit: PAGE_SIZE } as const;
  const columns: Column<Event>[] = [
    { header: "Event", cell: ({ type }) => <code>{type}</code> },
    { header: "About", cell: about },
    { header: "Happened", cell: ({ createdAt }) => <Time at={createdAt} /> },
    { header: "Action", align: "end", cell: ({ id }) => <Send {...{ id, endpointId }} /> },
  ];
  return (
    <Dialog title="Send an earlier event" wide onClose={onClose}>
      <Paged
        queryKey={["deliveries", endpointId, "earlier"]}
        load={(cursor) =>
          answer(api.GET("/v1/events", { params: { query: { ...query, cursor } } }))
        }
      >
        {(events) => (
          <Table
            label="Earlier events"
            columns={columns}
            rows={events}
            rowKey={({ id }) => id}
            empty={<Empty title="No event of its types is stored" />}
          />
        )}
      </Paged>
    </Dialog>
  );
}

function Send({ id, endpointId }: { id: string; endpointId: string }) {
  const sending = useMutation({
    mutationFn: () => api.POST("/v1/events/{id}/resend", { ...at(id), body: { endpointId } }),
    onSuccess: () => refresh("webhooks", "deliveries"),
  });
  return (
    <>
      <Button size="small" busy={sending.isPending} onClick={() => sending.mutate()}>
        {sending.isSuccess ? "Queued" : "Send"}
      </Button>
      <ErrorNotice error={sending.error} />
    </>
  );
}
