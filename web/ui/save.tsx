import type { UseMutationResult } from "@tanstack/react-query";
import { ApiError } from "../api/error.ts";
import { Button } from "./button.tsx";
import { Badge, ErrorNotice } from "./states.tsx";

interface SaveProps {
  label: string;
  saving: Pick<UseMutationResult, "isPending" | "isSuccess" | "error">;
  done?: string;
  /** The fields that show their own errors. */
  fields?: string[];
}

/** A form's button, with how it went. */
export function Save({ label, saving, done = "Saved", fields = [] }: SaveProps) {
  const { error } = saving;
  const isShown = error instanceof ApiError && fields.some((field) => field in error.fieldErrors);
  return (
    <>
      {!isShown && <ErrorNotice error={error} />}
      <div className="row">
        <Button type="submit" variant="primary" busy={saving.isPending}>
          {label}
        </Button>
        <span role="status">{saving.isSuccess && done && <Badge tone="good">{done}</Badge>}</span>
      </div>
    </>
  );
}
