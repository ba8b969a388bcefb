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

const savedStores = new Map<string, unknown>();

/** Outlives a reload, and is the same in every tab. One name always gives the same store. */
export function savedStore<Value>(name: string): Store<Value> {
  if (!savedStores.has(name)) savedStores.set(name, storeAt<Value>(`ledgerbell.${name}`));
  return savedStores.get(name) as Store<Value>;
}

function storeAt<Value>(key: string): Store<Value> {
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
