import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";

export default defineConfig(
  globalIgnores(["target/", ".node/", "**/dist/", "**/sungari-out/"]),
  {
    files: ["**/*.{js,mjs,jsx}"],
    extends: [js.configs.recommended],
    languageOptions: { parserOptions: { ecmaFeatures: { jsx: true } } },
  },
  { ignores: ["scripts/**"], languageOptions: { globals: globals.browser } },
  { files: ["**/*.cjs"], extends: [js.configs.recommended], languageOptions: { globals: globals.node } },
  { files: ["crates/project/src/**/*.mjs"], languageOptions: { globals: globals.nodeBuiltin } },
  { files: ["scripts/**", "bench/**", "npm/**", "crates/export/support/**", "crates/*/tests/**"], languageOptions: { globals: globals.nodeBuiltin } },
  // The page scripts share one scope, and tsc checks their names across files.
  { files: ["crates/browser/page/**"], languageOptions: { sourceType: "script" }, rules: { "no-undef": "off" } },
);
