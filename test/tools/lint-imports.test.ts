import path from "node:path";
import { Linter } from "eslint";
import tseslint from "typescript-eslint";
import { expect, test } from "vitest";
import { packageRoot } from "../../lib/host/folders";
import imports from "../../tools/lint-imports.mjs";

/** The rules that a file would break if this were its only line. */
function broken(file: string, line: string): string[] {
  const config = {
    files: ["**/*.ts"],
    languageOptions: { parser: tseslint.parser },
    plugins: { imports },
    rules: Object.fromEntries(Object.keys(imports.rules).map((rule) => [`imports/${rule}`, 2])),
  };
  const cwd = packageRoot();
  return new Linter({ cwd })
    .verify(line, config as any, path.join(cwd, file))
    .map(({ ruleId }) => ruleId!.replace("imports/", ""));
}

test.each([
  ["components/kueue/new.ts", 'import "../keda/model";', []],
  ["components/kueue/new.ts", 'import "../keda/model/state";', ["boundaries"]],
  ["components/kueue/new.ts", 'await import("../keda/live/canary");', ["boundaries"]],
  ["components/kueue/new.ts", 'import "../platforms/kind";', ["boundaries"]],
  ["components/core/new.ts", 'import "../keda";', ["boundaries"]],
  ["lib/host/new.ts", 'import "../../components/core/owner";', ["boundaries"]],
  ["components/keda/plan.ts", 'import type { Keda } from ".";', ["no-cycle"]],
  ["components/keda/model/new.ts", 'import "node:fs";', ["pure"]],
  ["components/keda/model/new.ts", 'import "../../../lib/kube/client";', ["pure"]],
  ["components/keda/schema.ts", 'import "@pulumi/pulumi";', ["pure"]],
  ["components/keda/addon.ts", 'import "./stack";', ["pure"]],
  ["components/keda/addon.ts", 'await import("./stack");', []],
])("%s with %s breaks %j", (file, line, rules) => {
  expect(broken(file, line)).toEqual(rules);
});
