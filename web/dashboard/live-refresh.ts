import { useState } from "react";
import { useLiveEvents } from "../api/live.ts";
import { refresh } from "../api/queries.ts";

/** Keeps a busy stream's dashboard within the default rate limit. */
const CALM_MS = 5000;

const refreshLive = () => void refresh("books", "notifications", "webhooks");

/** Runs at once, and then once more for all the calls of each `CALM_MS`. */
function calmed(run: () => void): () => void {
  let state: "idle" | "resting" | "wanted" = "idle";
  return function ask() {
    if (state !== "idle") {
      state = "wanted";
      return;
    }
    run();
    state = "resting";
    setTimeout(() => {
      const isWanted = state === "wanted";
      state = "idle";
      if (isWanted) ask();
    }, CALM_MS);
  };
}

/** Reloads what is in view whenever the wallet has news. Answers whether it is listening. */
export function useLiveRefresh(address: string): boolean {
  const [onEvent] = useState(() => calmed(refreshLive));
  return useLiveEvents({ address }, { onEvent, onGap: refreshLive });
}
