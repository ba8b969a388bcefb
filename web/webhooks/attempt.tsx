import { useMutation, useQuery } from "@tanstack/react-query";
import { figure } from "../../src/platform/words.ts";
import { answer, api } from "../api/client.ts";
import { refresh } from "../api/queries.ts";
import { CopyButton } from "../ui/copy.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Facts } from "../ui/facts.tsx";
import { Form } from "../ui/field.tsx";
import { Save } from "../ui/save.tsx";
import { Loaded } from "../ui/states.tsx";
import { dateTime } from "../ui/time.tsx";
import { ENDPOINT, POLL_INTERVAL_MS, type Webhook } from "./queries.ts";
import { Carried, Fate, Result } from "./wording.tsx";

interface AttemptProps {
  webhook: Webhook;
  attemptId: string;
  onClose: () => void;
}

export function AttemptDialog({ webhook: { id }, attemptId, onClose }: AttemptProps) {
  const options = { params: { path: { id, deliveryId: attemptId } } };
  const query = useQuery({
    queryKey: ["deliveries", id, "attempt", attemptId],
    queryFn: () => answer(api.GET(`${ENDPOINT}/deliveries/{deliveryId}`, options)),
    // A delivery that has ended can still be resent from elsewhere.
    staleTime: 0,
    refetchInterval: POLL_INTERVAL_MS,
  });
  const resending = useMutation({
    mutationFn: () => api.POST(`${ENDPOINT}/deliveries/{deliveryId}/resend`, options),
    onSuccess: () => refresh("webhooks", "deliveries"),
  });
  return (
    <Dialog title="Delivery" wide onClose={onClose}>
      <Loaded query={query}>
        {(attempt) => (
          <>
            <Facts
              of={{
                Answer: <Result of={attempt} />,
                Sent: dateTime(attempt.attemptedAt),
                Attempt: attempt.attempt,
                Took: `${figure(attempt.durationMs)} ms`,
                Outcome: attempt.state && <Fate of={attempt} />,
                Event: <Carried by={attempt} />,
                "Event ID": attempt.eventId && <code>{attempt.eventId}</code>,
              }}
            />
            <div className="row spread">
              <h3>{attempt.eventCount > 1 ? "The batch’s first event" : "Request"}</h3>
              {attempt.requestBody && <CopyButton text={attempt.requestBody} />}
            </div>
            {attempt.requestBody ? (
              <pre>{JSON.stringify(JSON.parse(attempt.requestBody), null, 2)}</pre>
            ) : (
              <p className="muted">The body of a test is not kept.</p>
            )}
            <h3>Response</h3>
            {attempt.response ? <pre>{attempt.response}</pre> : <p className="muted">No body.</p>}
            {attempt.state && (
              <Form onSubmit={resending.mutate}>
                <Save label="Resend" saving={resending} done="Queued" />
              </Form>
            )}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
