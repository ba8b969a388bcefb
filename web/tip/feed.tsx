import { money, shortAddress } from "../../src/platform/words.ts";
import { isModeration, isTip, type LiveEvent, useLiveEvents } from "../api/live.ts";
import { queries } from "../api/queries.ts";
import { WalletAvatar } from "../ui/avatar.tsx";
import { Card } from "../ui/card.tsx";
import { Badge, Empty } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { type TipPageData, tipPageQuery } from "./query.ts";
import styles from "./tip.module.css";

const MOST_TIPS = 20;
const MOST_LINES = 8;

export function Feed({ slug, tips }: { slug: string; tips: TipPageData["recentTips"] }) {
  const { queryKey } = tipPageQuery(slug);
  const reload = () => void queries.invalidateQueries({ queryKey });
  const isLive = useLiveEvents(
    { slug },
    {
      onEvent(event) {
        // An answer that is on its way may be older than this event, and would undo it.
        if (queries.isFetching({ queryKey })) reload();
        queries.setQueryData(queryKey, (page) => page && withEvent(page, event));
      },
      onGap: reload,
    },
  );
  return (
    <Card title="Recent supporters" actions={isLive && <Badge tone="good">Live</Badge>}>
      {tips.length === 0 ? (
        <Empty title="No tips yet">Each one appears here as it arrives.</Empty>
      ) : (
        <ol className={styles.feed}>
          {tips.map(({ id, fromAddress, amount, message, ledgerAt }) => (
            <li key={id}>
              <WalletAvatar address={fromAddress} />
              <div>
                <div className="row spread">
                  <span>
                    <span title={fromAddress}>{shortAddress(fromAddress)}</span>{" "}
                    <span className="muted">tipped</span> <strong>{money(amount)}</strong>
                  </span>
                  <span className="muted small">
                    <Time at={ledgerAt} />
                  </span>
                </div>
                {message && <p dir="auto">{withFewLines(message)}</p>}
              </div>
            </li>
          ))}
        </ol>
      )}
    </Card>
  );
}

/** Every word is shown, but a message made of line breaks cannot fill the page. */
function withFewLines(message: string): string {
  const lines = message.split("\n");
  return lines.length > MOST_LINES ? lines.join(" ") : message;
}

function withEvent(page: TipPageData, event: LiveEvent): TipPageData {
  if (isModeration(event)) {
    const { tipId, message } = event;
    const recentTips = page.recentTips.map((tip) => (tip.id === tipId ? { ...tip, message } : tip));
    return { ...page, recentTips };
  }
  if (!isTip(event)) return page;
  const { eventId: id, from: fromAddress, amountRaw: amount, message, timestamp: ledgerAt } = event;
  if (page.recentTips.some((known) => known.id === id)) return page;
  const recentTips = [{ id, fromAddress, amount, message, ledgerAt }, ...page.recentTips];
  return { ...page, recentTips: recentTips.slice(0, MOST_TIPS) };
}
