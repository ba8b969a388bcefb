import { inject, vi } from "vitest";

vi.mock("../../src/web/build-folder.ts", () => ({ BUILD_FOLDER: inject("buildFolder") }));
