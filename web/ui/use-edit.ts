import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

const isSame = (one: unknown, other: unknown) => JSON.stringify(one) === JSON.stringify(other);

export type Edit<Values extends object> = ReturnType<typeof useEdit<Values>>;

/**
 * The state of a form over `stored`, which is the server's latest word. Only the person's changes
 * are kept and sent, so a field that changed elsewhere shows its new value and is not overwritten.
 * `save` must have brought `stored` up to date by the time that it resolves.
 */
export function useEdit<Values extends object>(
  stored: Values,
  save: (changes: Partial<Values>) => Promise<unknown>,
) {
  const [changes, setChanges] = useState<Partial<Values>>({});
  const without = (fields: Partial<Values>, known: Partial<Values>) =>
    Object.fromEntries(
      Object.entries(fields).filter(([name, value]) => !isSame(value, known[name as keyof Values])),
    ) as Partial<Values>;

  const saving = useMutation({
    async mutationFn(sent: Partial<Values>) {
      if (Object.keys(sent).length > 0) await save(sent);
      // What was typed while the request was on its way is still to be saved.
      setChanges((latest) => without(latest, sent));
    },
  });

  const isChanged = Object.keys(changes).length > 0;
  return {
    values: { ...stored, ...changes },
    isChanged,
    saving: {
      isPending: saving.isPending,
      isSuccess: saving.isSuccess && !isChanged,
      error: saving.error,
    },
    change(fields: Partial<Values>) {
      setChanges((latest) => {
        const all = { ...latest, ...fields };
        // During a save, `stored` is about to change, so a value equal to it is a change still.
        return saving.isPending ? all : without(all, stored);
      });
      if (!saving.isPending) saving.reset();
    },
    submit: () => saving.mutate(changes),
  };
}
