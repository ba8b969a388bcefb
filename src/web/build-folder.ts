import { fileURLToPath } from "node:url";

/** Where Vite writes the app. The path is the same from `src/web` and from `dist/web`. */
export const BUILD_FOLDER = fileURLToPath(new URL("../../dist/web/public", import.meta.url));
