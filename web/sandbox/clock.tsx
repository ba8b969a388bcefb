import { useMutation, useQuery } from "@tanstack/react-query";
import { api } from "../api/client.ts";
import { queries } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { ErrorNotice, Loaded } from "../ui/states.tsx";
import { dateTime } from "../ui/time.tsx";
import { stateQuery } from "./state.ts";

const HOURS = { "An hour": 1, "A day": 24, "A week": 7 * 24, "A month": 30 * 24 };

export function ClockCard() {
  const state = useQuery(stateQuery);
  const passing = useMutation({
    mutationFn: (hours: number) => api.POST("/api/v1/sandbox/time", { body: { hours } }),
    onSuccess: () => queries.invalidateQueries(),
  });
  return (
    <Card
      title="Move time"
      lead="Charges are collected as they fall due, and retries, reminders and digests go out."
    >
      <Loaded query={state}>
        {({ now, ledger }) => (
          <p>
            It is <strong>{dateTime(now)}</strong>, at ledger {ledger}.
          </p>
        )}
      </Loaded>
      <div className="row" role="group" aria-label="Move forward by">
        {Object.entries(HOURS).map(([label, hours]) => (
          <Button
            key={label}
            busy={passing.isPending && passing.variables === hours}
            onClick={() => passing.mutate(hours)}
          >
            {label}
          </Button>
        ))}
      </div>
      <ErrorNotice error={passing.error} />
    </Card>
  );
}
