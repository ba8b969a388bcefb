import { HOUR, later, MINUTE } from "../clock.ts";
import type { Server } from "../http/server.ts";
import { count } from "../words.ts";
import { type Check, type CheckParts, ok, warning } from "./check.ts";

const NOTE_EVERY = MINUTE;
const REMEMBERED_FOR = HOUR;

/** Leaves a note in the database, so that every process and `doctor` can see it. */
export function noteForwardedRequests(server: Server, { settings, clock, db }: CheckParts): void {
  if (settings.TRUST_PROXY) return;
  let nextNoteAt = new Date(0);
  server.addHook("onResponse", ({ headers }, { statusCode }, done) => {
    const isForwarded = headers["x-forwarded-for"] ?? headers["x-real-ip"] ?? headers.forwarded;
    // Scanners forge these headers, but mostly ask for what is not there.
    if (isForwarded && statusCode < 400 && clock() >= nextNoteAt) {
      nextNoteAt = later(clock(), NOTE_EVERY);
      const note = db.updateTable("forwardedRequests").set({ seenAt: clock() }).execute();
      // If it fails, a later request tries again.
      note.catch(() => undefined);
    }
    done();
  });
}

export function proxyCheck({ settings, clock, db }: CheckParts): Check {
  return {
    name: "proxy",
    title: "Proxy",
    async run() {
      const { TRUST_PROXY: proxies } = settings;
      if (proxies)
        return [ok(`Visitors are told apart behind ${count(proxies, "proxy", "proxies")}.`)];
      const note = await db.selectFrom("forwardedRequests").select("seenAt").executeTakeFirst();
      if (!note?.seenAt || clock() > later(note.seenAt, REMEMBERED_FOR)) {
        return [ok("No request has come through a proxy.")];
      }
      // Not a fault, since any caller can write such a header.
      return [
        warning(
          "Requests come through a proxy, so all visitors share one limit on sign-ins and sockets.",
          "Set TRUST_PROXY to the number of proxies in front of this server, if there are any.",
        ),
      ];
    },
  };
}
