import { defineConfig } from "vitest/config";
import { limits } from "./vitest.config.ts";

export default defineConfig({
  test: {
    ...limits,
    include: ["test/browser/*.test.ts"],
    globalSetup: [
      "test/support/global-setup.ts",
      "test/support/build-command.ts",
      "test/browser/build.ts",
    ],
    setupFiles: "test/browser/setup.ts",
    maxWorkers: 1,
  },
});
