import type { FastifySchema, RouteOptions } from "fastify";
import type { OpenAPIV3 } from "openapi-types";
import { z } from "zod";
import { RATE_LIMIT_HEADERS } from "../rate-limits.ts";
import { jsonSchema } from "./json-schema.ts";

export type Document = Partial<OpenAPIV3.Document>;

/** JSON of one shape, or a shape for each media type. */
type Response = z.ZodType | { content: Record<string, { schema: z.ZodType }> };

const INPUTS = ["params", "querystring", "headers", "body"] as const;

/** A route's zod schemas as JSON Schema, with the errors that the server adds to its own. */
export function describeOperation(route: RouteOptions): FastifySchema {
  const { schema = {} } = route;
  if (schema.hide) return schema;

  const inputs = INPUTS.flatMap((part) =>
    schema[part] instanceof z.ZodType ? [[part, jsonSchema(schema[part])] as const] : [],
  );
  const declared = Object.entries((schema.response ?? {}) as Record<string, Response>).map(
    ([status, response]) => [status, describeResponse(status, response)] as const,
  );
  // A route that declares a `4xx` has an error shape of its own.
  const hasOwnErrors = declared.some(([status]) => status === "4xx");
  return {
    operationId: operationId(route),
    ...schema,
    ...Object.fromEntries(inputs),
    response: {
      ...(hasOwnErrors ? {} : commonErrors(route, inputs.length > 0)),
      ...Object.fromEntries(declared),
    },
  };
}

/** Fastify validates a missing body as null, but the generator calls every body required. */
export function markOptionalBodies(document: Document): Document {
  const operations = Object.values(document.paths ?? {}).flatMap(
    (path) => Object.values(path ?? {}) as { requestBody?: OpenAPIV3.RequestBodyObject }[],
  );
  for (const { requestBody } of operations) {
    const schema = requestBody?.content["application/json"]?.schema;
    if (requestBody && schema && "nullable" in schema) requestBody.required = false;
  }
  return document;
}

function describeResponse(status: string, response: Response): object {
  const description = status.startsWith("2") ? "Success." : "See the body.";
  if (response instanceof z.ZodType) {
    return {
      "x-response-description": response.description ?? description,
      ...jsonSchema(response),
    };
  }
  const media = Object.entries(response.content).map(
    ([type, { schema }]) => [type, { schema: jsonSchema(schema) }] as const,
  );
  return { description, ...response, content: Object.fromEntries(media) };
}

function commonErrors({ schema, config }: RouteOptions, takesInput: boolean): object {
  const limit = config?.limit;
  const tooMany = limit
    ? `\`${limit.code}\`: over ${limit.perMinute} requests a minute.`
    : "`TOO_MANY_REQUESTS`: over the global rate limit.";
  const headers = Object.fromEntries(RATE_LIMIT_HEADERS.map((name) => [name, { type: "integer" }]));
  return {
    ...(takesInput && { 400: error("Bad input. The message names the field.") }),
    ...(schema?.security && { 401: error("The credentials are missing, invalid or over.") }),
    ...(limit !== false && { 429: { ...error(tooMany), headers } }),
    "4xx": error("Refused. The code says why."),
    "5xx": error("The server, or a service that it needs, failed."),
  };
}

function error(description: string): object {
  const schema = { $ref: "#/components/schemas/Error" };
  return { description, content: { "application/json": { schema } } };
}

/** Client generators name methods by it: `GET /api/v1/creators/:slug` is `getCreatorsBySlug`. */
function operationId({ method, url }: RouteOptions): string {
  const words =
    url
      .replace("/api/v1", "")
      .replaceAll(":", "by/")
      .match(/[a-z\d]+/gi) ?? [];
  const capitalized = words.map((word) => word.charAt(0).toUpperCase() + word.slice(1));
  return String(method).toLowerCase() + capitalized.join("");
}
