import { defineConfig } from "vitest/config";
import base from "./vitest.config.ts";

export default defineConfig({
  test: {
    ...base.test,
    include: ["test/browser/*.test.ts"],
    exclude: [],
    globalSetup: ["test/support/global-setup.ts", "test/browser/build.ts"],
    setupFiles: "test/browser/setup.ts",
    maxWorkers: 1,
  },
});
