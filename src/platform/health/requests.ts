import type { FastifyRequest } from "fastify";
import { later, MINUTE } from "../clock.ts";
import { ApiError } from "../http/api-error.ts";
import type { Server } from "../http/server.ts";
import { type Check, type CheckParts, fault, ok } from "./check.ts";

const WINDOW = 5 * MINUTE;
const TOLERATED_SHARE = 0.01;
/** On a quiet server, one failure is over any share. */
const FEWEST_FAILURES = 3;
const NOTE_EVERY = MINUTE / 2;
/** Shorter than an alert waits, so that one burst wakes nobody. */
const REMEMBERED_FOR = 3 * MINUTE;

/**
 * Leaves a note in the database, so that every process and `doctor` can see it. An `ApiError` does
 * not count: any caller can provoke some, and the outages behind the others have their own checks.
 */
export function noteFailingRequests(server: Server, { clock, db }: CheckParts): void {
  const unexpected = new WeakSet<FastifyRequest>();
  let window = { endsAt: new Date(0), answered: 0, failed: 0 };
  let nextNoteAt = new Date(0);

  server.addHook("onError", (request, _reply, error, done) => {
    if (!(error instanceof ApiError)) unexpected.add(request);
    done();
  });
  server.addHook("onResponse", (request, { statusCode }, done) => {
    window.answered += 1;
    if (statusCode >= 500 && unexpected.has(request)) countFailure(request);
    done();
  });

  function countFailure({ method, routeOptions }: FastifyRequest): void {
    const now = clock();
    if (now >= window.endsAt) window = { endsAt: later(now, WINDOW), answered: 1, failed: 0 };
    const failed = ++window.failed;
    if (failed < FEWEST_FAILURES || failed <= window.answered * TOLERATED_SHARE) return;
    if (now < nextNoteAt) return;
    nextNoteAt = later(now, NOTE_EVERY);
    const route = `${method} ${routeOptions.url ?? "an unknown path"}`;
    const note = db.updateTable("failingRequests").set({ seenAt: now, route }).execute();
    // If it fails, a later request tries again.
    note.catch(() => undefined);
  }
}

export function requestsCheck({ clock, db }: CheckParts): Check {
  return {
    name: "requests",
    title: "Requests",
    async run() {
      const note = await db.selectFrom("failingRequests").selectAll().executeTakeFirst();
      if (!note?.seenAt || clock() > later(note.seenAt, REMEMBERED_FOR)) {
        return [ok("Few or none fail.")];
      }
      const text = `Over 1% of requests fail, lately ${note.route}.`;
      return [fault(text, "The log has the cause of each.")];
    },
  };
}
