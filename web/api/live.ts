import { useEffect, useEffectEvent, useState } from "react";
import { session } from "./client.ts";
import { follow, type LiveHandlers, type LiveTopic } from "./follow.ts";

export { isModeration, isTip, type LiveEvent, type LiveTip } from "./follow.ts";

/** Follows a topic while the component is shown, and answers whether the socket is open. */
export function useLiveEvents(
  { slug, address }: LiveTopic,
  handlers: Pick<LiveHandlers, "onEvent"> & Partial<Pick<LiveHandlers, "onGap">>,
): boolean {
  const [isLive, setLive] = useState(false);
  const onEvent = useEffectEvent(handlers.onEvent);
  const onGap = useEffectEvent(() => handlers.onGap?.());

  useEffect(() => {
    const url = new URL("/ws", location.href.replace(/^http/, "ws"));
    const token = session.get()?.token;
    if (address && token) url.searchParams.set("token", token);
    return follow(
      url,
      { slug, address },
      {
        onEvent: (event) => onEvent(event),
        onGap: () => onGap(),
        onLive: setLive,
        onExpired: () => session.set(undefined),
      },
    );
  }, [slug, address]);
  return isLive;
}
