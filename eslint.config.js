import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import accessibility from "eslint-plugin-jsx-a11y-x";
import hooks from "eslint-plugin-react-hooks";
import tseslint from "typescript-eslint";

const parts = ["platform", "accounts", "chain", "delivery"];
const engine = [...parts, "engine"];
const belowApp = [...engine, "payments", "tips", "billing", "invoices", "sandbox", "web"];

/** What each part of `src/` may import. docs/architecture.md draws the same levels. */
const mayImport = {
  platform: [],
  accounts: ["platform"],
  chain: ["platform"],
  delivery: ["platform"],
  engine: parts,
  payments: engine,
  tips: [...engine, "payments"],
  billing: [...engine, "payments", "client"],
  invoices: engine,
  sandbox: engine,
  web: engine,
  client: [],
  app: belowApp,
  cli: [...belowApp, "app"],
};

const importDirection = Object.entries(mayImport).map(([part, allowed]) => ({
  files: [`src/${part}/**`],
  rules: {
    "no-restricted-imports": [
      "error",
      {
        patterns: Object.keys(mayImport)
          .filter((other) => other !== part && !allowed.includes(other))
          .map((other) => ({
            regex: `^(\\.\\./)+(src/)?${other}/`,
            message: `Imports point downward: ${part} may not import ${other}.`,
          })),
      },
    ],
  },
}));

export default defineConfig(
  globalIgnores(["dist", "data", "web/api/schema.d.ts"]),
  js.configs.recommended,
  tseslint.configs.strict,
  {
    files: ["{src,scripts,bench,examples,web}/**/*.{ts,tsx}"],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-module-boundary-types": "error",
      // That is how a product adds its settings to the type of all.
      "@typescript-eslint/no-empty-object-type": [
        "error",
        { allowInterfaces: "with-single-extends" },
      ],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/switch-exhaustiveness-check": [
        "error",
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  {
    files: ["web/**/*.{ts,tsx}"],
    extends: [hooks.configs.flat.recommended, accessibility.configs.strict],
    rules: { "@typescript-eslint/explicit-module-boundary-types": "off" },
  },
  importDirection,
);
