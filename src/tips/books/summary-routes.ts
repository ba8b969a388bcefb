import { z } from "zod";
import type { Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { queryInteger, queryOffset } from "../../platform/http/fields.ts";
import type { Server } from "../../platform/http/server.ts";
import { ownCreator } from "../creators/profiles.ts";
import { readCollaborators } from "./collaborators.ts";
import { readEarnings } from "./earnings.ts";
import {
  collaboratorsShape,
  dayShape,
  earningsShape,
  supporterShape,
  totalsShape,
} from "./shapes.ts";
import { readSeries, readTotals, topSupporters } from "./summaries.ts";

const tags = ["Analytics"];

export function summaryRoutes(
  server: Server,
  { db, clock, token }: { db: Db; clock: Clock; token: string },
): void {
  server.get(
    "/totals",
    {
      schema: {
        summary: "Count your tips, their sum and your supporters",
        tags,
        response: { 200: totalsShape },
      },
    },
    async ({ session }) => readTotals(db, (await ownCreator(db, session)).book),
  );

  server.get(
    "/timeseries",
    {
      schema: {
        summary: "Sum your tips by day, up to today",
        tags,
        querystring: z.object({ days: queryInteger(1, 365, 30) }),
        response: { 200: z.object({ series: z.array(dayShape) }) },
      },
    },
    async ({ session, query: { days } }) => {
      const { book } = await ownCreator(db, session);
      return { series: await readSeries(db, book, { days, now: clock() }) };
    },
  );

  server.get(
    "/top-supporters",
    {
      schema: {
        summary: "List who has tipped you most",
        tags,
        querystring: z.object({ limit: queryInteger(1, 100, 10) }),
        response: { 200: z.object({ supporters: z.array(supporterShape) }) },
      },
    },
    async ({ session, query: { limit } }) => {
      const { book } = await ownCreator(db, session);
      return { supporters: await topSupporters(db, book, limit) };
    },
  );

  server.get(
    "/collaborators",
    {
      schema: {
        summary: "See what your tips paid each collaborator",
        tags,
        response: { 200: collaboratorsShape },
      },
    },
    async ({ session }) => readCollaborators(db, await ownCreator(db, session)),
  );

  server.get(
    "/earnings",
    {
      schema: {
        summary: "See what tips paid your wallet, across all jars",
        tags,
        querystring: z.object({ limit: queryInteger(1, 100, 100), offset: queryOffset }),
        response: { 200: earningsShape },
      },
    },
    ({ session, query }) => readEarnings({ db, token }, session.wallet, query),
  );
}
