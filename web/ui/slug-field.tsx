import { Field, type FieldProps } from "./field.tsx";

/** `Alice` and `@alice` are the same creator. */
export function slugIn(typed: string): string {
  return typed
    .trim()
    .toLowerCase()
    .replace(/^(@|%40)/, "");
}

export function SlugField(field: FieldProps) {
  return (
    <Field prefix="@" autoCapitalize="none" autoComplete="off" spellCheck={false} {...field} />
  );
}
