import type { FastifyInstance, FastifyRequest, FastifySchema } from "fastify";
import { z } from "zod";
import { count, figure } from "../words.ts";
import { ApiError, problemSentence } from "./api-error.ts";

type Schema = z.core.$ZodType;
type Issue = z.core.$ZodIssue;

const MOST_PROBLEMS_REPORTED = 20;
const LONGEST_NAME_SHOWN = 80;

/** A request that its route's schema refuses. Each problem continues the name of its field. */
export class InvalidInput extends ApiError {
  readonly formErrors: string[];
  readonly fieldErrors: Record<string, string[]>;

  constructor(part: string, issues: Issue[]) {
    const problems = issues.flatMap((issue) => problemsIn(part, issue));
    const sentences: string[] = [];
    const formErrors: string[] = [];
    const fieldErrors = new Map<string, string[]>();
    for (const { path, message } of problems.slice(0, MOST_PROBLEMS_REPORTED)) {
      const [field] = path;
      if (field === undefined) formErrors.push(message);
      else fieldErrors.set(field, [...(fieldErrors.get(field) ?? []), message]);
      sentences.push(problemSentence(path.join(".") || `The ${part}`, message));
    }
    super(400, "BAD_REQUEST", sentences.join(" "));
    this.formErrors = formErrors;
    this.fieldErrors = Object.fromEntries(fieldErrors);
  }
}

/**
 * Checks each request against its route's zod schemas, and refuses any body field or query
 * parameter that they do not name. A route takes one and ignores it by naming it as an
 * `ignoredField`, and takes any with `z.looseObject`.
 */
export function validateInput(server: FastifyInstance): void {
  server.setValidatorCompiler<Schema>(({ schema, httpPart = "body" }) => {
    const part = httpPart === "querystring" ? "query" : httpPart;
    const checked = part === "body" || part === "query" ? strictly(schema) : schema;
    return (input) => check(part, checked, input);
  });

  const nothing = z.strictObject({}).nullish();
  server.addHook("preValidation", (request, _reply, done) => {
    if (isPage(request.routeOptions.schema)) dropUnknownQuery(request);
    done();
  });
  // Fastify runs no validator on a part that has no schema.
  server.addHook("preHandler", ({ routeOptions: { schema }, url, query, body }, _reply, done) => {
    const hasQuery = !schema?.querystring && url.includes("?") && !isPage(schema);
    const hasBody = !schema?.body && body !== undefined && body !== "" && !isPage(schema);
    done(
      (hasQuery ? check("query", nothing, query).error : undefined) ??
        (hasBody ? check("body", nothing, body).error : undefined),
    );
  });
}

function check(part: string, schema: Schema, input: unknown): { value?: unknown; error?: Error } {
  const { data, error } = z.safeParse(schema, input, { error: describeIssue });
  return error ? { error: new InvalidInput(part, error.issues) } : { value: data };
}

/**
 * Pages, files and the links in mail are opened by people, and whatever passed the link on may have
 * added to its query. They are the routes that answer with HTML, or that document no response.
 */
function isPage(schema: FastifySchema | undefined): boolean {
  const responses = schema?.response as Record<string, { content?: object }> | undefined;
  return responses === undefined || "text/html" in (responses[200]?.content ?? {});
}

function dropUnknownQuery(request: FastifyRequest): void {
  const schema = request.routeOptions.schema?.querystring;
  if (!(schema instanceof z.ZodObject)) return;
  const given = Object.entries(request.query as object);
  request.query = Object.fromEntries(given.filter(([name]) => Object.hasOwn(schema.shape, name)));
}

/** The same schema, but each object in it refuses the keys that it would have dropped. */
function strictly(schema: Schema): Schema {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  const changed = (changes: object): Schema =>
    z.clone(schema, z.util.mergeDefs(def, changes) as typeof def);
  if ("innerType" in def) return changed({ innerType: strictly(def.innerType) });
  switch (def.type) {
    case "object": {
      const fields = Object.entries(def.shape).map(
        ([name, field]) => [name, strictly(field)] as const,
      );
      return changed({ shape: Object.fromEntries(fields), catchall: def.catchall ?? z.never() });
    }
    case "array":
      return changed({ element: strictly(def.element) });
    case "record":
      return changed({ valueType: strictly(def.valueType) });
    case "union":
      return changed({ options: def.options.map(strictly) });
    case "pipe":
      // After `z.preprocess`, it is the second schema that describes the caller's input.
      return def.in instanceof z.ZodTransform
        ? changed({ out: strictly(def.out) })
        : changed({ in: strictly(def.in) });
    default:
      return schema;
  }
}

function problemsIn(part: string, issue: Issue): { path: string[]; message: string }[] {
  const at = (...more: string[]): string[] =>
    [...issue.path, ...more].map((name) => String(name).slice(0, LONGEST_NAME_SHOWN));
  if (issue.code !== "unrecognized_keys") return [{ path: at(), message: issue.message }];
  const kind = part === "query" ? "parameter" : "field";
  return issue.keys.map((key) => ({ path: at(key), message: `is not a ${kind} of this request` }));
}

const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a JSON object",
  record: "a JSON object",
};

const FORMATS: Record<string, string> = {
  url: "a URL, such as https://example.com",
  email: "an email address, such as ada@example.com",
  date: "a date such as 2027-01-31",
  datetime: "a time such as 2027-01-31T09:30:00Z",
};

/** In place of zod's own wording. A message that a schema gives comes first. */
function describeIssue(issue: z.core.$ZodRawIssue): string {
  if (issue.input === undefined) return "is required";
  switch (issue.code) {
    case "invalid_type":
      return `must be ${KINDS[issue.expected] ?? "of another type"}`;
    case "too_small":
      if (issue.minimum === 1 && issue.origin in UNITS && !issue.exact) return "must not be empty";
      return describeBound(issue, issue.minimum, issue.inclusive ? "at least" : "more than");
    case "too_big":
      return describeBound(issue, issue.maximum, issue.inclusive ? "at most" : "less than");
    case "invalid_value":
      return mustBeOneOf(issue.values);
    case "invalid_union":
      return Array.isArray(issue.options) ? mustBeOneOf(issue.options) : "is not valid";
    case "invalid_format":
      return issue.format in FORMATS ? `must be ${FORMATS[issue.format]}` : "is not well formed";
    default:
      return "is not valid";
  }
}

const UNITS: Record<string, string> = { string: "character", array: "item" };

function describeBound(
  { origin, exact }: { origin: string; exact?: boolean },
  bound: number | bigint,
  side: string,
): string {
  const unit = UNITS[origin];
  const size = Number(bound);
  if (unit === undefined) return `must be ${side} ${figure(size)}`;
  return `must have ${exact ? "exactly" : side} ${count(size, unit)}`;
}

function mustBeOneOf(values: readonly unknown[]): string {
  return `must be ${new Intl.ListFormat("en-GB", { type: "disjunction" }).format(values.map(String))}`;
}
