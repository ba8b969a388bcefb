import { syncBuiltinESMExports } from "node:module";
import { afterAll, vi } from "vitest";

// The next file of tests runs in this same process.
afterAll(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  syncBuiltinESMExports();
});
