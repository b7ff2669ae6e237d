import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";
import imports from "./tools/lint-imports.mjs";

const platformName = "/^(local|kind|aks|openshift|existing)$/";
const isPlatform = (side) =>
  `:matches([${side}.name='platform'], [${side}.property.name='platform'], [${side}.expression.property.name='platform'])`;
const platformTests = [
  `BinaryExpression${isPlatform("left")}[right.value=${platformName}]`,
  `SwitchStatement${isPlatform("discriminant")} > SwitchCase[test.value=${platformName}]`,
  `CallExpression[callee.property.name='includes']${isPlatform("arguments.0")}`,
];

export default defineConfig(
  { ignores: ["dist/", ".scalebed/", "templates/"] },
  js.configs.recommended,
  {
    files: ["**/*.ts"],
    ignores: ["test/**", "bench/**", "examples/**"],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { project: "./tsconfig.json" } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true }],
    },
  },
  {
    files: ["{test,bench,examples}/**/*.ts", "**/*.mts"],
    extends: [tseslint.configs.recommended],
    rules: {
      "@typescript-eslint/no-explicit-any": "off",
      "no-restricted-syntax": [
        "error",
        {
          selector:
            "ExpressionStatement > CallExpression[callee.object.name='fc'][callee.property.name='assert']",
          message: "Await it: otherwise the test ends before the property is checked.",
        },
      ],
    },
  },
  {
    files: ["**/*.{js,mjs,cjs}"],
    languageOptions: { globals: { process: "readonly", console: "readonly" } },
  },
  {
    files: ["**/*.ts"],
    ignores: ["components/platforms/**", "test/**", "bench/**"],
    rules: {
      "no-restricted-syntax": [
        "error",
        ...platformTests.map((selector) => ({
          selector,
          message:
            "Ask the Platform or the ClusterProfile what it can do, never what it is called.",
        })),
      ],
    },
  },
  {
    files: ["**/*.ts"],
    ignores: ["test/**", "bench/**", "examples/**"],
    plugins: { imports },
    rules: { "imports/boundaries": "error", "imports/no-cycle": "error", "imports/pure": "error" },
  },
  {
    files: ["{lib,diagnosis}/**"],
    rules: { "no-restricted-imports": ["error", { patterns: ["@pulumi/*"] }] },
  },
);
