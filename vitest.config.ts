import { defineConfig } from "vitest/config";

export const limits = {
  testTimeout: 60_000,
  hookTimeout: 60_000,
  expect: { poll: { timeout: 20_000, interval: 20 } },
};

/** `vi.mock` takes a process in which no other file has loaded the module. */
const mockingModules = ["test/web/serving.test.ts"];

export default defineConfig({
  test: {
    globalSetup: ["test/support/global-setup.ts", "test/support/build-command.ts"],
    maxWorkers: 2,
    projects: [
      {
        test: {
          ...limits,
          name: "shared",
          include: ["test/**/*.test.ts"],
          exclude: ["test/browser/**", ...mockingModules],
          // A worker loads the product and compiles PGlite once. Each file has its own database.
          isolate: false,
          setupFiles: "test/support/restore-globals.ts",
        },
      },
      { test: { ...limits, name: "alone", include: mockingModules } },
    ],
  },
});
