import { useState } from "react";
import { Link } from "wouter";
import { HOUR } from "../../src/platform/clock.ts";
import { money } from "../../src/platform/words.ts";
import { config } from "../app/config.ts";
import { savedStore, useStore } from "../app/store.ts";
import { Button } from "../ui/button.tsx";
import { nameOf } from "../ui/name.ts";
import { Outcome } from "../ui/outcome.tsx";
import type { Creator } from "./query.ts";

const EXPLORER_NETWORKS: Record<string, string> = { mainnet: "public", testnet: "testnet" };

interface Given {
  hash: string;
  amountRaw: string;
  isMonthly?: boolean;
}

/** Saved, since a blank form after a reload would invite the same tip again. */
const lastGiven = ({ id }: Creator) => savedStore<Given & { at: number }>(`given.${id}`);

export function noteGiven(creator: Creator, given: Given): void {
  lastGiven(creator).set({ ...given, at: Date.now() });
}

/** What this browser has just given, until its visitor asks to send another. */
export function useGiven(creator: Creator): Given | undefined {
  const [openedAt] = useState(Date.now);
  const given = useStore(lastGiven(creator));
  return given && given.at > openedAt - HOUR ? given : undefined;
}

export function Thanks({ creator, given }: { creator: Creator; given: Given }) {
  const network = EXPLORER_NETWORKS[config.network.name];
  const [name, amount] = [nameOf(creator), money(given.amountRaw)];
  return (
    <Outcome title="Thank you!" isGood>
      {given.isMonthly ? (
        <p className="muted">
          You now give {name} {amount} every month. You can cancel in{" "}
          <Link href="/memberships">your memberships</Link>.
        </p>
      ) : (
        <p className="muted">
          Your {amount} tip to {name} went through.
        </p>
      )}
      {network && (
        <a
          href={`https://stellar.expert/explorer/${network}/tx/${given.hash}`}
          target="_blank"
          rel="noreferrer"
        >
          See the transaction
        </a>
      )}
      <Button onClick={() => lastGiven(creator).set(undefined)}>Send another</Button>
    </Outcome>
  );
}
