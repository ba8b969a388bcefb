import type { ScValue } from "./sc-val.ts";

/** A value that a layout may lack. Each reader here throws an error that names the field. */
export type Field = ScValue | undefined;

/** A field by its name in a map, or by its place in a tuple. A bare value is a tuple of one. */
export function field(data: ScValue, name: string, place: number): Field {
  if (data instanceof Map) return data.get(name);
  return (Array.isArray(data) ? data : [data])[place];
}

export function malformed(name: string, expected: string): Error {
  return new Error(`${name} is not ${expected}`);
}

export function asAddress(value: Field, name: string): string {
  if (isAddress(value)) return value;
  throw malformed(name, "an address");
}

export function isAddress(value: Field): value is string {
  return typeof value === "string" && /^[GCMBL][A-Z2-7]{55,68}$/.test(value);
}

export function asAmount(value: Field, name: string): bigint {
  if (typeof value === "bigint" && value >= 0n) return value;
  throw malformed(name, "an amount");
}

export function asCount(value: Field, name: string): number {
  if (typeof value === "number" && value >= 0) return value;
  throw malformed(name, "a number");
}

export function asBoolean(value: Field, name: string): boolean {
  if (typeof value === "boolean") return value;
  throw malformed(name, "a boolean");
}

export function asList(value: Field, name: string): ScValue[] {
  if (Array.isArray(value)) return value;
  throw malformed(name, "a vec");
}

export function asMap(value: Field, name: string): Map<ScValue, ScValue> {
  if (value instanceof Map) return value;
  throw malformed(name, "a map");
}

/** Text that PostgreSQL can store: NUL and invalid UTF-8 become the replacement character. */
export function asText(value: Field, name: string): string {
  const text = value instanceof Uint8Array ? Buffer.from(value).toString() : value;
  if (typeof text === "string") return text.replaceAll("\0", "\uFFFD");
  throw malformed(name, "a string");
}

export function orNull<Value>(
  read: (value: Field, name: string) => Value,
  value: Field,
  name: string,
): Value | null {
  return value === undefined || value === null ? null : read(value, name);
}
