import { useCallback, useEffect, useRef, useState } from "react";
import { api } from "../api/client.ts";
import { connectWallet } from "./connection.ts";
import { LIFETIME_SECONDS } from "./follow.ts";
import type { Wallet } from "./wallet.ts";

const NETWORK_TIMEOUT_MS = 30_000;

export interface SignatureRequest<Terms> {
  /** What to show before the wallet is asked. */
  terms: Terms;
  /** Called in the press itself, with nothing awaited before it. */
  sign: () => Promise<string>;
  /** It must do nothing lasting once `signal` is aborted. */
  finish: (signature: string, signal: AbortSignal) => Promise<void>;
}

export type SigningStep = "idle" | "preparing" | "review" | "signing" | "checking";

interface State<Terms> {
  step: SigningStep;
  request?: SignatureRequest<Terms>;
  error?: Error;
}

export type Signing<Terms> = ReturnType<typeof useSigning<Terms>>;

/**
 * The way to a wallet's signature. `start` connects and prepares, and `sign` asks the wallet. They
 * take a press each, since a browser lets one press open one window, and only at once. Cancelling,
 * leaving the page or running out of time drops the attempt, with any signature that comes later.
 */
export function useSigning<Terms>() {
  const [state, setState] = useState<State<Terms>>({ step: "idle" });
  const attempt = useRef<AbortController>(undefined);

  const cancel = useCallback(() => {
    attempt.current?.abort();
    attempt.current = undefined;
    setState({ step: "idle" });
  }, []);
  useEffect(() => {
    addEventListener("pagehide", cancel);
    return () => {
      removeEventListener("pagehide", cancel);
      cancel();
    };
  }, [cancel]);

  function run(first: State<Terms>, work: (own: AbortController) => Promise<State<Terms>>): void {
    if (attempt.current) return;
    const own = (attempt.current = new AbortController());
    setState(first);
    void work(own)
      .catch((error: unknown): State<Terms> => ({ step: "idle", error: readable(error) }))
      .then((next) => {
        if (attempt.current !== own) return;
        attempt.current = undefined;
        setState(next);
      });
  }

  function start(prepare: (wallet: Wallet) => Promise<SignatureRequest<Terms>>): void {
    run({ step: "preparing" }, async (own) => {
      // A script that fails to load stays failed until a reload, so an outage is found out first.
      await inTime(own, api.GET("/api/v1/config"));
      const connection = await connectWallet(own.signal);
      const opening = import("./modules.ts").then(({ openWallet }) => openWallet(connection));
      return { step: "review", request: await inTime(own, opening.then(prepare)) };
    });
  }

  function sign(): void {
    const { request } = state;
    if (!request) return;
    run({ step: "signing", request }, async (own) => {
      const signature = await inTime(own, request.sign(), LIFETIME_SECONDS * 1000, "Your wallet");
      setState({ step: "checking", request });
      await inTime(own, request.finish(signature, own.signal));
      return { step: "idle" };
    });
  }

  const { step, request, error = null } = state;
  return { step, terms: request?.terms, error, start, sign, cancel };
}

/** Rejects as soon as the attempt is aborted, and aborts it if `work` takes too long. */
export function inTime<Result>(
  attempt: AbortController,
  work: Promise<Result>,
  timeout = NETWORK_TIMEOUT_MS,
  awaited = "The network",
): Promise<Result> {
  const { signal } = attempt;
  const late = new Error(`${awaited} did not answer in time. Nothing was sent: try again.`);
  const timer = setTimeout(() => attempt.abort(late), timeout);
  return new Promise<Result>((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason as Error));
    work.then(resolve, reject);
    signal.throwIfAborted();
  }).finally(() => clearTimeout(timer));
}

/** A failed `import()` is a `TypeError` that quotes a file's address. */
function readable(error: unknown): Error {
  return error instanceof Error && !(error instanceof TypeError)
    ? error
    : new Error("Part of this page did not load. Nothing was sent: reload it, and try again.");
}
