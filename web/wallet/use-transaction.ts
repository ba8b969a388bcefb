import { useEffect, useEffectEvent, useRef, useState } from "react";
import { savedStore, useStore } from "../app/store.ts";
import type { Call } from "./call.ts";
import { type Fate, follow, type Signed } from "./follow.ts";
import type { Terms } from "./prepare.ts";
import { rpc } from "./relay.ts";
import { inTime, type SigningStep, useSigning } from "./use-signing.ts";

/** Three ledgers. After that the visitor is told what is going on, and can send it again. */
const USUAL_WAIT_MS = 15_000;

export interface Receipt {
  hash: string;
  ledger: number;
  /** The account that signed. */
  address: string;
  /** What left the wallet, where the call spends the token and the node could tell. */
  movedRaw?: string;
}

interface Saved<Note> extends Signed, Pick<Receipt, "movedRaw"> {
  note: Note;
  isRestore?: boolean;
  /** By this browser's clock. */
  signedAt: number;
}

type CallFor = (address: string) => Call | Promise<Call>;

export type TransactionStep = SigningStep | "confirming" | "overdue";

export type Transaction<Note = unknown> = ReturnType<typeof useTransaction<Note>>;

/**
 * The one way to put a transaction on the network: prepare, show the fee, sign, check again, save,
 * send, and follow until its fate is known. `TransactionButton` shows it.
 *
 * It is saved under `name`, which must not change while the component lives. Until its fate is
 * known, every tab and every later visit follows it and can start no other under that name. Each
 * of them calls `onDone`, with the `note` that `start` was given, which must be plain JSON.
 * Only a press ever sends.
 */
export function useTransaction<Note = undefined>(
  name: string,
  onDone: (receipt: Receipt, note: Note) => unknown,
) {
  const store = savedStore<Saved<Note>>(`transaction.${name}`);
  const signing = useSigning<Terms>();
  const { cancel } = signing;
  const lastStart = useRef<[CallFor, Note]>(undefined);
  const [ending, setEnding] = useState<{ error?: Error; isDone?: boolean }>();
  const [overdueHash, setOverdueHash] = useState<string>();

  // Another tab that learns the fate first removes it from the store, so this one keeps a copy.
  const stored = useStore(store);
  const [pending, setPending] = useState(stored);
  if (stored && stored.hash !== pending?.hash) setPending(stored);

  function start(callFor: CallFor, note: Note): void {
    if (store.get()) return;
    lastStart.current = [callFor, note];
    setEnding(undefined);
    signing.start(async ({ address, signTransaction }) => {
      const [{ prepare }, call] = await Promise.all([import("./prepare.ts"), callFor(address)]);
      const { terms, envelope, check } = await prepare(address, call);
      const { isRestore, payment } = terms;
      return {
        terms,
        sign: () => signTransaction(envelope()),
        async finish(signature, signal) {
          const signed = await check(signature);
          signal.throwIfAborted();
          if (store.get()) return;
          const movedRaw = payment?.moved.toString();
          const saved = { ...signed, note, isRestore, movedRaw, signedAt: Date.now() };
          store.set(saved);
          void sendFirst(saved);
        },
      };
    });
  }

  /** A refusal settles it only here: a later copy is refused too if an earlier one has run. */
  async function sendFirst(saved: Saved<Note>): Promise<void> {
    const { status, errorResultXdr } = (await send(saved)) ?? {};
    if (status === "PENDING" || status === "DUPLICATE") return;
    const [{ resultCode }, { rejection }] = await Promise.all([
      import("./prepare.ts"),
      import("./explain.ts"),
    ]);
    const code = errorResultXdr && resultCode(errorResultXdr);
    // The server may have tried a second node after the first had taken it.
    if (code && code !== "txBadSeq") end(saved, { error: rejection(code) });
    else setOverdueHash(saved.hash);
  }

  function end({ hash }: Signed, how: typeof ending): void {
    if (store.get()?.hash === hash) store.set(undefined);
    setPending((latest) => (latest?.hash === hash ? undefined : latest));
    setEnding(how);
  }

  async function succeed(saved: Saved<Note>, ledger: number): Promise<void> {
    const { hash, address, movedRaw, note } = saved;
    try {
      const updating = Promise.resolve(onDone({ hash, address, movedRaw, ledger }, note));
      await inTime(new AbortController(), updating);
      end(saved, { isDone: true });
    } catch {
      end(saved, { error: new Error("It went through, but this page is out of date. Reload it.") });
    }
  }

  const settle = useEffectEvent((saved: Saved<Note>, fate: Fate) => {
    if ("error" in fate) {
      end(saved, fate);
    } else if (saved.isRestore) {
      end(saved, undefined);
      if (lastStart.current) start(...lastStart.current);
    } else {
      void succeed(saved, fate.ledger);
    }
  });

  useEffect(() => {
    if (!pending) return;
    cancel();
    const following = new AbortController();
    const { signal } = following;
    const wait = pending.signedAt + USUAL_WAIT_MS - Date.now();
    const timer = setTimeout(() => setOverdueHash(pending.hash), wait);
    void follow(pending, signal).then((fate) => {
      if (fate && !signal.aborted) settle(pending, fate);
    });
    return () => {
      following.abort();
      clearTimeout(timer);
    };
  }, [pending, cancel]);

  const waiting = pending?.hash === overdueHash ? "overdue" : "confirming";
  const step: TransactionStep = pending ? waiting : signing.step;
  return {
    step,
    terms: pending ? undefined : signing.terms,
    /** The note of the transaction that is being followed. */
    note: pending?.note,
    error: step === "idle" ? (signing.error ?? ending?.error ?? null) : null,
    /** The last one went through. */
    isDone: step === "idle" && ending?.isDone === true,
    start,
    sign: signing.sign,
    cancel,
    async sendAgain(): Promise<void> {
      if (pending) await send(pending);
    },
  };
}

/** Undefined if there was no answer, which leaves open whether it arrived. */
function send({ envelope }: Signed) {
  return rpc("sendTransaction", { transaction: envelope }).catch(() => undefined);
}
