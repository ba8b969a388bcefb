import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import { defineConfig, type Plugin } from "vite";

/** Brotli's two highest levels take ten times as long, for a few percent. */
const BROTLI = { params: { [constants.BROTLI_PARAM_QUALITY]: 9 } };

const precompress: Plugin = {
  name: "precompress",
  async writeBundle({ dir = "" }, bundle) {
    for (const name of Object.keys(bundle).filter((name) => name.startsWith("assets/"))) {
      const file = join(dir, name);
      const content = await readFile(file);
      await writeFile(`${file}.br`, brotliCompressSync(content, BROTLI));
      await writeFile(`${file}.gz`, gzipSync(content, { level: 9 }));
    }
  },
};

export default defineConfig({
  plugins: [precompress],
  // Some wallets' libraries still use Node's name for it.
  define: { global: "globalThis" },
  build: {
    // `dist/web` itself holds the compiled `src/web`, which must not be served.
    outDir: "../dist/web/public",
    emptyOutDir: true,
    // The Content-Security-Policy allows no data: URLs.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    // "use client" in React libraries means nothing without server components.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
    license: { fileName: "licenses.md" },
  },
});
