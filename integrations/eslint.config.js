// For the TypeScript client. scripts/lint-scripts.sh lints the JavaScript.
import js from "@eslint/js";
import typescript from "typescript-eslint";

export default [
  { ignores: ["typescript/src/schema.ts"] },
  js.configs.recommended,
  ...typescript.configs.strictTypeChecked,
  { languageOptions: { parserOptions: { projectService: true } } },
];
