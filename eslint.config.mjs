import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";

const folders = (...names) => ({
  regex: `^(\\.\\.?/)+(lib/)?(${names.join("|")})(/|$)`,
  message: "Imports run one way: cli -> stacks -> components -> lib/kube, lib/host -> lib/model.",
});
const pulumi = { regex: "^@pulumi/", message: "lib/ knows nothing of Pulumi." };
const io = {
  regex: "^(node:(fs|child_process|net|https?|os)|execa$)",
  message: "lib/model is pure: no I/O.",
};
const forbid = (files, ...patterns) => ({
  files,
  rules: { "no-restricted-imports": ["error", { patterns }] },
});
const frontEnds = ["cli", "bench", "demo", "testing", "test"];

const platformName = "/^(local|kind|aks|openshift|existing)$/";
const isPlatform = (side) =>
  `:matches([${side}.name='platform'], [${side}.property.name='platform'], [${side}.expression.property.name='platform'])`;
const platformTests = [
  `BinaryExpression${isPlatform("left")}[right.value=${platformName}]`,
  `SwitchStatement${isPlatform("discriminant")} > SwitchCase[test.value=${platformName}]`,
  `CallExpression[callee.property.name='includes']${isPlatform("arguments.0")}`,
  `ImportDeclaration[importKind!='type'][source.value=/platforms.(local|kind|aks|openshift|existing)$/]`,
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
    ignores: ["stacks/platforms/**", "test/**", "bench/**"],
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
  forbid(["index.ts", "stacks/**"], folders(...frontEnds)),
  forbid(["components/**"], folders(...frontEnds, "stacks")),
  forbid(["lib/host/**"], folders(...frontEnds, "stacks", "components"), pulumi),
  forbid(["lib/kube/**"], folders(...frontEnds, "stacks", "components", "host"), pulumi),
  forbid(
    ["lib/model/**"],
    folders(...frontEnds, "stacks", "components", "host", "kube"),
    pulumi,
    io,
  ),
);
