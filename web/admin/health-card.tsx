import type { UseQueryResult } from "@tanstack/react-query";
import { type ReactNode } from "react";
import { Card } from "../ui/card.tsx";
import { Facts } from "../ui/facts.tsx";
import { Badge, Loaded, Notice, type Tone } from "../ui/states.tsx";

export interface Verdict {
  status: [label: string, tone: Tone];
  facts: Record<string, ReactNode>;
  problems: string[];
}

interface HealthCardProps<Data> {
  title: string;
  query: UseQueryResult<Data>;
  judge: (data: Data) => Verdict;
}

export function HealthCard<Data>({ title, query, judge }: HealthCardProps<Data>) {
  const verdict = query.data && judge(query.data);
  // The last answer stays in view, but must not pass for good news.
  const [label, tone] = query.error ? (["No answer", "bad"] as const) : (verdict?.status ?? []);
  return (
    <Card title={title} actions={label && <Badge tone={tone}>{label}</Badge>}>
      <Loaded query={{ ...query, data: verdict }}>
        {({ facts, problems }) => (
          <>
            <Facts of={facts} layout="down" />
            {problems.map((problem) => (
              <Notice key={problem} tone="warning">
                {problem}
              </Notice>
            ))}
          </>
        )}
      </Loaded>
    </Card>
  );
}
