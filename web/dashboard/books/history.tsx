import { useMutation } from "@tanstack/react-query";
import { answer, api } from "../../api/client.ts";
import { refresh } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { Card } from "../../ui/card.tsx";
import { download } from "../../ui/download.ts";
import { PAGE_SIZE, Paged } from "../../ui/paged.tsx";
import { ErrorNotice, LiveBadge } from "../../ui/states.tsx";
import { Section } from "../section.tsx";
import { type Tip, TipList } from "./tip-list.tsx";

async function loadTips(cursor?: string) {
  const params = { query: { limit: PAGE_SIZE, cursor } };
  const { tips, nextCursor } = await answer(api.GET("/api/v1/analytics/recent", { params }));
  return { data: tips, nextCursor };
}

async function exportTips(slug: string) {
  const file = await answer(api.GET("/api/v1/analytics/export", { parseAs: "blob" }));
  download(`${slug}-tip-history.csv`, file);
}

export function History({ slug, isLive }: { slug: string; isLive: boolean }) {
  const exporting = useMutation({ mutationFn: exportTips });
  return (
    <Section
      title="Tips"
      lead="A message that you hide leaves your page, your overlay and any alert not yet sent. You still see it here."
      actions={
        <>
          <LiveBadge isLive={isLive} />
          <Button busy={exporting.isPending} onClick={() => exporting.mutate(slug)}>
            Export CSV
          </Button>
        </>
      }
    >
      <ErrorNotice error={exporting.error} />
      <Card>
        <Paged queryKey={["books", "history"]} load={loadTips}>
          {(tips) => <TipList tips={tips} hideButton={(tip) => <Hide tip={tip} />} />}
        </Paged>
      </Card>
    </Section>
  );
}

function Hide({ tip: { id, messageHidden } }: { tip: Tip }) {
  const hiding = useMutation({
    mutationFn: (hidden: boolean) =>
      api.PATCH("/api/v1/creators/tips/{tipId}/message", {
        params: { path: { tipId: id } },
        body: { hidden },
      }),
    onSuccess: () => refresh("books", "public"),
  });
  return (
    <>
      <Button size="small" busy={hiding.isPending} onClick={() => hiding.mutate(!messageHidden)}>
        {messageHidden ? "Show" : "Hide"}
      </Button>
      <ErrorNotice error={hiding.error} />
    </>
  );
}
