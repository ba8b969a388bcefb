import { z } from "zod";

type JsonSchema = z.core.JSONSchema.BaseSchema;

/** Always a schema's input side: requests are decoded from it, and responses are encoded to it. */
export function jsonSchema(schema: z.ZodType): object {
  // @fastify/swagger reads this as "no body".
  if (schema instanceof z.ZodUndefined || schema instanceof z.ZodVoid) return { type: "null" };
  return z.toJSONSchema(schema, {
    target: "openapi-3.0",
    io: "input",
    unrepresentable: "any",
    override: ({ jsonSchema: json }) => admitNull(json),
  });
}

/** In OpenAPI 3.0.3, `nullable` widens only the `type` beside it: not an enum, nor a union. */
function admitNull(json: JsonSchema): void {
  if (json.nullable !== true) return;
  if (json.enum && !json.enum.includes(null)) json.enum = [...json.enum, null];
  if (json.type !== undefined) return;

  const onlyNull: JsonSchema = { type: "string", nullable: true, enum: [null] };
  if (json.anyOf) json.anyOf = [...json.anyOf, onlyNull];
  if (json.oneOf) json.oneOf = [...json.oneOf, onlyNull];
  delete json.nullable;
}
