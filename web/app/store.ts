import { useSyncExternalStore } from "react";

/** A value that both components and plain functions can read and set. */
export interface Store<Value> {
  get: () => Value | undefined;
  set: (value: Value | undefined) => void;
  subscribe: (listener: () => void) => () => void;
}

export function store<Value>(value?: Value): Store<Value> {
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const listener of listeners) listener();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

/** Outlives a reload, and is the same in every tab. */
export function savedStore<Value>(name: string): Store<Value> {
  const key = `ledgerbell.${name}`;
  const read = () => (JSON.parse(localStorage.getItem(key) ?? "null") as Value | null) ?? undefined;
  const memory = store<Value>(read());
  addEventListener("storage", (event) => {
    if (event.key === key) memory.set(read());
  });
  return {
    ...memory,
    set(value) {
      if (value === undefined) localStorage.removeItem(key);
      else localStorage.setItem(key, JSON.stringify(value));
      memory.set(value);
    },
  };
}

export function useStore<Value>({ subscribe, get }: Store<Value>): Value | undefined {
  return useSyncExternalStore(subscribe, get);
}
