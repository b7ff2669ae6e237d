import { expect, test } from "vitest";
import { isExpectedServer } from "../../../../lib/model/expected-server";
import { parseStack } from "../../../../program/parse";

const parse = (keys: object) => parseStack({ cluster: { platform: "existing", ...keys } });

test.each<[object, string]>([
  [{}, "never falls back to your current context"],
  [{ context: "prod" }, "needs one of kubeconfig, kubeconfigEnv, stack"],
  [{ kubeconfig: "k", stack: "local" }, "stack: cannot be given with kubeconfig"],
  [{ stack: "local", context: "x" }, "has no use with stack"],
  [{ kubeconfig: "k", expectServer: "*.example.com" }, "a URL or a host"],
])("%j is refused", (keys, message) => {
  expect(() => parse(keys)).toThrow(message);
});

test("KEDA is the cluster's own unless the file says otherwise", () => {
  expect(parse({ kubeconfigEnv: "CI_KUBECONFIG" }).keda).toEqual({ mode: "existing" });
});

test.each([
  ["https://api.ci.example:6443", true],
  ["https://API.ci.example:6443/", true],
  ["api.ci.example:6443", true],
  ["api.ci.example", true],
  ["https://api.ci.example", false],
  ["http://api.ci.example:6443", false],
  ["https://api.ci.example:6443/k8s/c-1", false],
  ["ci.example", false],
])("expectServer %s matches https://api.ci.example:6443: %s", (expected, matches) => {
  expect(isExpectedServer("https://api.ci.example:6443", expected)).toBe(matches);
});
