import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  { ignores: ["vscode/dist", "web/dist"] },
  js.configs.recommended,
  {
    files: ["**/*.mjs"],
    languageOptions: { globals: { process: "readonly", console: "readonly", URL: "readonly" } },
  },
  {
    // Some of their functions run in the page.
    files: ["tests/web*.mjs", "tests/support/playground.mjs"],
    languageOptions: {
      globals: Object.fromEntries(
        [
          "Buffer DataTransfer File MutationObserver TextDecoder WebAssembly Worker",
          "addEventListener document fetch getComputedStyle localStorage performance",
        ].flatMap((names) => names.split(" ").map((name) => [name, "readonly"])),
      ),
    },
  },
  {
    files: ["**/*.ts"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "A user's text must stay text.",
        })),
      ],
    },
  },
);
