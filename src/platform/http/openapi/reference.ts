import swagger from "@fastify/swagger";
import swaggerUi from "@fastify/swagger-ui";
import { z } from "zod";
import { version } from "../../version.ts";
import { errorSchema } from "../error-reply.ts";
import type { Server } from "../server.ts";
import { jsonSchema } from "./json-schema.ts";
import { describeOperation, markOptionalBodies, type Document } from "./operation.ts";

const TITLE = "Ledgerbell API";

/** Swagger UI styles its elements inline, and draws its icons from data URLs. */
const PAGE_POLICY =
  "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'";

/**
 * Documents every route added after it. `bearerTokens` describes each scheme that a route's
 * `security` may name. The document is built when it is first asked for, not at the start.
 */
export async function serveReference(
  server: Server,
  bearerTokens: Record<string, string>,
): Promise<void> {
  const schemes = Object.entries(bearerTokens).map(
    ([name, description]) => [name, { type: "http", scheme: "bearer", description }] as const,
  );
  await server.register(swagger, {
    openapi: {
      openapi: "3.0.3",
      info: {
        title: TITLE,
        version,
        description: "Amounts are decimal strings of base units. Times are ISO 8601, in UTC.",
      },
      components: {
        securitySchemes: Object.fromEntries(schemes),
        schemas: { Error: jsonSchema(errorSchema) },
      },
    },
    transform: ({ route, url }) => ({ url, schema: describeOperation(route) }),
    transformObject: (built) =>
      markOptionalBodies((built as { openapiObject: Document }).openapiObject),
  });
  await server.register(swaggerUi, {
    routePrefix: "/api/docs",
    staticCSP: PAGE_POLICY,
    theme: { title: TITLE },
    uiConfig: { layout: "BaseLayout" },
  });

  const response = { 200: z.looseObject({ openapi: z.string() }) };
  server.get(
    "/api/v1/openapi.json",
    { schema: { summary: "This document", tags: ["Operations"], response } },
    () => ({ openapi: "3.0.3", ...server.swagger() }),
  );
}
