import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { count, money } from "../../../src/platform/words.ts";
import { type Answer, answer, api } from "../../api/client.ts";
import { type Bar, BarChart } from "../../ui/bar-chart.tsx";
import { Card } from "../../ui/card.tsx";
import { Segmented } from "../../ui/segmented.tsx";
import { Loaded } from "../../ui/states.tsx";

type Day = Answer<"/api/v1/analytics/timeseries">["series"][number];

const RANGES = [7, 30, 90].map((value) => ({ value, label: `${value} days` }));
const dayName = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });
const compact = new Intl.NumberFormat("en", { notation: "compact" });

export function DailyChart() {
  const [days, setDays] = useState(30);
  const query = useQuery({
    queryKey: ["books", "days", days],
    queryFn: () => answer(api.GET("/api/v1/analytics/timeseries", { params: { query: { days } } })),
    placeholderData: keepPreviousData,
  });
  return (
    <Card
      title="Tips by day"
      lead={query.data && summary(query.data.series)}
      actions={<Segmented label="Range" options={RANGES} value={days} onChange={setDays} />}
    >
      <Loaded query={query}>
        {({ series }) => (
          <BarChart
            label="Tips by day"
            series={["Received"]}
            bars={series.map(barOf)}
            format={(dollars) => `$${compact.format(dollars)}`}
          />
        )}
      </Loaded>
    </Card>
  );
}

function summary(series: Day[]): string {
  const total = series.reduce((sum, { amountRaw }) => sum + BigInt(amountRaw), 0n);
  return `${money(total)} in the last ${series.length} days (UTC)`;
}

function barOf({ date, amountRaw, tipCount }: Day): Bar {
  return {
    label: dayName.format(new Date(date)),
    values: [Number(amountRaw) / 1e7],
    detail: `${money(amountRaw)} from ${count(tipCount, "tip")}`,
  };
}
