import { useMutation } from "@tanstack/react-query";
import { savedStore } from "../app/store.ts";
import { ApiError } from "./error.ts";

/** The `Idempotency-Key` of each request whose secret nobody has seen yet, by what it is for. */
const unseen = savedStore<Record<string, string>>("unseen-secrets");

export function isUnseen(purpose: string): boolean {
  return unseen.get()?.[purpose] !== undefined;
}

function keyFor(purpose: string): string {
  // `randomUUID` is missing on a page that is served over plain http.
  const key = unseen.get()?.[purpose] ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  unseen.set({ ...unseen.get(), [purpose]: key });
  return key;
}

function forget(purpose: string): void {
  unseen.set(
    Object.fromEntries(Object.entries(unseen.get() ?? {}).filter(([each]) => each !== purpose)),
  );
}

function mayHaveActed(error: unknown): boolean {
  return !(error instanceof ApiError) || error.status === 0 || error.status >= 500;
}

/**
 * A request that makes a secret. Until its answer has been shown, asking again, even after a reload,
 * repeats it under the same key, so the server shows the same secret and makes no other.
 */
export function useNewSecret<Input, Made>(
  purpose: string,
  make: (input: Input, key: string) => Promise<Made>,
) {
  const { mutate, ...state } = useMutation({
    async mutationFn(input: Input) {
      const isRepeat = isUnseen(purpose);
      try {
        return await make(input, keyFor(purpose));
      } catch (error) {
        if (!isRepeat && !mayHaveActed(error)) forget(purpose);
        throw error;
      }
    },
  });
  return {
    ...state,
    // Callbacks that are given here run only while the component is still there to show the answer.
    request: (input: Input) => mutate(input, { onSuccess: () => forget(purpose) }),
  };
}
