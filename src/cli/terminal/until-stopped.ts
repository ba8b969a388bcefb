/** Resolves at the first SIGTERM or SIGINT. Call it before starting what has to be closed. */
export function untilStopped(): Promise<void> {
  // The listeners stay: under npm, Ctrl-C arrives twice, from the terminal and forwarded.
  return new Promise((resolve) => {
    for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => resolve());
  });
}

export function stopSignal(): AbortSignal {
  const stopping = new AbortController();
  void untilStopped().then(() => stopping.abort());
  return stopping.signal;
}
