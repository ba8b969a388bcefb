import Ajv from "ajv";
import addFormats from "ajv-formats";
import { answersOf } from "./traffic.ts";

const UNKNOWN_ROUTE = {
  responses: { 404: errorResponse({ "text/html": {} }), 429: errorResponse() },
};

function errorResponse(otherTypes = {}) {
  const schema = { $ref: "#/components/schemas/Error" };
  return { content: { "application/json": { schema }, ...otherTypes } };
}

export function operationOf(document, { method, url }) {
  return document.paths[url.replace(/:(\w+)/g, "{$1}")]?.[method.toLowerCase()];
}

/** Makes a function that says how an answer departs from `document`, if it does. */
export function departureFrom(document) {
  const ajv = addFormats(new Ajv({ strict: false, logger: false }));
  const validators = new Map();

  function validator(schema) {
    const key = JSON.stringify(schema);
    if (!validators.has(key)) {
      validators.set(key, ajv.compile({ ...schema, components: document.components }));
    }
    return validators.get(key);
  }

  return ({ method, url, status, type, payload }) => {
    const operation = url === undefined ? UNKNOWN_ROUTE : operationOf(document, { method, url });
    if (!operation) return "the route is not documented";
    const response = operation.responses[status] ?? operation.responses[`${String(status)[0]}XX`];
    if (!response) return "the status is not documented";
    if (!response.content) return payload ? "it should have no body" : undefined;
    const media = response.content[type];
    if (!media) return `${type} is not documented`;
    if (type !== "application/json") return undefined;

    const validate = validator(media.schema);
    return validate(JSON.parse(payload)) ? undefined : ajv.errorsText(validate.errors);
  };
}

/** Throws if anything that `server` has answered departs from its own OpenAPI document. */
export function assertAnswersDocumented(server) {
  const answers = answersOf(server).filter(
    ({ method, isHidden }) => method !== "HEAD" && !isHidden,
  );
  if (answers.length === 0) return;

  const departure = departureFrom(server.swagger());
  const faults = answers.flatMap((answer) => {
    const fault = departure(answer);
    return fault ? `${answer.method} ${answer.url} answered ${answer.status}: ${fault}` : [];
  });
  if (faults.length > 0) {
    throw new Error(["Answers depart from the OpenAPI document:", ...new Set(faults)].join("\n"));
  }
}
