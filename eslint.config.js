import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

const typed = ["web/**/*.{ts,tsx}", "extension/**/*.{ts,tsx}", "plugin/*.ts"];

export default [
  { ignores: ["build/", "dist/"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  ...typescript.configs.recommendedTypeChecked.map((config) => ({ ...config, files: typed })),
  {
    files: typed,
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: ":matches(Identifier, JSXIdentifier)[name=/(inner|outer|Adjacent)HTML/i]",
          message: "Users' text must stay text, so nothing is written as HTML.",
        },
      ],
    },
  },
];
