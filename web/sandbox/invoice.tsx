import { useMutation } from "@tanstack/react-query";
import { Link } from "wouter";
import { shortAddress } from "../../src/platform/words.ts";
import { answer, api } from "../api/client.ts";
import { useSession } from "../api/session.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { ErrorNotice, Notice } from "../ui/states.tsx";

const STORIES = [
  ["paid", "One that is paid"],
  ["late", "One that defaults"],
  ["disputed", "One in dispute"],
] as const;

export function InvoiceCard() {
  const freelancer = useSession()?.address;
  const playing = useMutation({
    mutationFn: (story: (typeof STORIES)[number][0]) =>
      answer(api.POST("/api/v1/sandbox/invoices", { body: { story, freelancer } })),
  });
  const sender = freelancer ? `Your wallet, ${shortAddress(freelancer)},` : "The demo creator";
  return (
    <Card title="Run an invoice" lead={`${sender} sends it, and it lives its life in seconds.`}>
      <div className="row">
        {STORIES.map(([story, label]) => (
          <Button
            key={story}
            busy={playing.isPending && playing.variables === story}
            onClick={() => playing.mutate(story)}
          >
            {label}
          </Button>
        ))}
      </div>
      {playing.data && (
        <Notice>
          {playing.data.steps.map((step) => (
            <p key={step}>{step}.</p>
          ))}
          {freelancer && <Link href="/invoices">See your alerts</Link>}
        </Notice>
      )}
      <ErrorNotice error={playing.error} />
    </Card>
  );
}
