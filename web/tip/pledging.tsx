import { lazy, type ReactNode, Suspense, useState } from "react";
import { Link } from "wouter";
import { money } from "../../src/platform/words.ts";
import { nameOf } from "../ui/name.ts";
import { Loading } from "../ui/states.tsx";
import { endPledge, usePledge } from "./pledge.ts";
import { type Creator } from "./query.ts";
import { Thanks } from "./thanks.tsx";

const Monthly = lazy(() => import("./monthly.tsx"));

/** Shows its children, except while a monthly tip is being set up or has just been. */
export function Pledging({ creator, children }: { creator: Creator; children: ReactNode }) {
  const pledge = usePledge(creator.id);
  const [joined, setJoined] = useState<{ hash: string; amountRaw: string }>();
  if (joined) {
    return (
      <Thanks hash={joined.hash} onAgain={() => setJoined(undefined)}>
        You now give {nameOf(creator)} {money(joined.amountRaw)} every month. You can cancel in{" "}
        <Link href="/memberships">your memberships</Link>.
      </Thanks>
    );
  }
  if (!pledge) return children;

  const end = (hash?: string) => {
    if (hash !== undefined) setJoined({ hash, amountRaw: pledge.amountRaw });
    endPledge(creator.id);
  };
  return (
    <Suspense fallback={<Loading />}>
      <Monthly creator={creator} pledge={pledge} onEnd={end} />
    </Suspense>
  );
}
