import { expect, test } from "vitest";
import { parseStack } from "../../../../program/parse";
import { faultsOf } from "../../../support/faults";

const parse = (keys: object): any => parseStack({ cluster: { platform: "kind", ...keys } });

test("KEDA comes from the chart unless the file says otherwise", () => {
  expect(parse({}).keda).toMatchObject({ source: "chart", version: "2.19.0" });
});

test("a kubeadm patch may be text, as in kind's own files", () => {
  const patch = { kind: "KubeletConfiguration", maxPods: 42 };
  const kubeadmPatches = [patch, "kind: KubeletConfiguration\nmaxPods: 42\n"];
  expect(parse({ kubeadmPatches }).cluster.kubeadmPatches).toEqual([patch, patch]);
});

test("a version with no pinned image is allowed with nodeImage", () => {
  const keys = { kubernetesVersion: "1.36", nodeImage: "kindest/node:v1.36.1" };
  expect(parse(keys).cluster).toMatchObject(keys);
});

test.each([
  [{ name: "x".repeat(50) }, /name: .* at most 49/],
  [
    { kubernetesVersion: "1.36" },
    /No node image is pinned for 1.36. Use one of 1.31, .*1.35, or set nodeImage/,
  ],
  [{ kubernetesVersion: "1.30", nodeImage: "my/node:1" }, /1.30 is too old/],
  [{ nodeImage: "kindest/node:v1.33.7" }, /nodeImage holds 1.33. Set it to "1.33"/],
  [{ nodeImage: "--privileged" }, /nodeImage.* must be an image/],
  [{ images: [`app@sha256:${"0".repeat(64)}`] }, /images.* with no digest/],
  [
    { kubeadmPatches: [{ kind: "Cluster" }] },
    /"Cluster" was given. Use one of ClusterConfiguration/,
  ],
  [{ kubeadmPatches: ["kind: [unclosed"] }, /kubeadmPatches/],
  [{ pools: { a: { max: 200 }, b: { max: 56 } } }, /256 workers.* holds 255.* local/],
])("%j is refused", (keys, message) => {
  expect(faultsOf(() => parse(keys))).toEqual([expect.stringMatching(message)]);
});
