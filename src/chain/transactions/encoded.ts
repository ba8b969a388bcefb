import { z } from "zod";

interface XdrType<Value> {
  validateXdr: (text: string, format: "base64") => boolean;
  fromXdr: (text: string, format: "base64") => unknown;
  /** Here for its type, which the generic `fromXdr` does not give away. */
  fromXdrObject: (wire: never) => Value;
}

/** A field of base64 XDR. What does not decode is a malformed reply, so the next node is asked. */
export function encoded<Value>(type: XdrType<Value>): z.ZodType<Value, string> {
  return z
    .string()
    .refine((text) => type.validateXdr(text, "base64"))
    .transform((text) => type.fromXdr(text, "base64") as Value);
}
