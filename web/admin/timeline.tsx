import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { figure } from "../../src/platform/words.ts";
import { api } from "../api/client.ts";
import { type Bar, BarChart } from "../ui/bar-chart.tsx";
import { Card } from "../ui/card.tsx";
import { CHANNEL_LABELS } from "../ui/channels.ts";
import { Segmented } from "../ui/segmented.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { asOperator, watched } from "./operator.ts";

const SPANS = {
  hour: { count: 24, format: { weekday: "short", hour: "numeric", minute: "2-digit" } },
  day: { count: 30, format: { month: "short", day: "numeric", timeZone: "UTC" } },
} as const;

type Step = keyof typeof SPANS;
type Outcome = "delivered" | "failed";

async function readBars(step: Step, outcome: Outcome): Promise<Bar[]> {
  const { count, format } = SPANS[step];
  const { periods } = await asOperator((headers) =>
    api.GET("/api/admin/deliveries/timeline", { headers, params: { query: { step, count } } }),
  );
  return periods.map(({ startsAt, channels }) => ({
    label: new Date(startsAt).toLocaleString(undefined, format),
    values: channels.map((counts) => counts[outcome]),
  }));
}

export function Timeline() {
  const [step, setStep] = useState<Step>("hour");
  const [outcome, setOutcome] = useState<Outcome>("delivered");
  const timeline = useQuery({
    ...watched,
    queryKey: ["admin", "timeline", step, outcome],
    queryFn: () => readBars(step, outcome),
    placeholderData: keepPreviousData,
  });
  const choices = (
    <>
      <Segmented<Outcome>
        label="Outcome"
        value={outcome}
        onChange={setOutcome}
        options={[
          { value: "delivered", label: "Delivered" },
          { value: "failed", label: "Failed" },
        ]}
      />
      <Segmented<Step>
        label="Period"
        value={step}
        onChange={setStep}
        options={[
          { value: "hour", label: "24 hours" },
          { value: "day", label: "30 days" },
        ]}
      />
    </>
  );
  return (
    <Card title="Deliveries over time" actions={choices}>
      <Loaded query={timeline}>
        {(bars) =>
          bars.some(({ values }) => values.some(Boolean)) ? (
            <BarChart
              label={`Messages ${outcome} by ${step}`}
              series={Object.values(CHANNEL_LABELS)}
              bars={bars}
              format={figure}
            />
          ) : (
            <Empty title={`Nothing ${outcome} in this period`} />
          )
        }
      </Loaded>
    </Card>
  );
}
