import { expect, test } from "vitest";
import {
  crdFilesOf,
  withImplied,
  workerRules,
} from "../../../../components/kueue/model/frameworks";

test("a Deployment brings pods, and the manager gets rights on those alone", () => {
  const frameworks = withImplied(["deployment", "deployment"]);
  expect(frameworks).toEqual(["pod", "deployment"]);
  expect(workerRules(frameworks).flatMap(({ resources }) => resources)).toEqual([
    "workloads",
    "workloads/status",
    "clusterqueues",
    "localqueues",
    "pods",
    "pods/status",
  ]);
});

test("a framework brings its rights, and each CRD that it needs once", () => {
  const frameworks = withImplied(["ray.io/raycluster", "ray.io/rayjob"]);
  expect(workerRules(frameworks)).toContainEqual({
    apiGroups: ["ray.io"],
    resources: ["rayjobs/status"],
    verbs: ["get"],
  });
  expect(crdFilesOf(frameworks).map(({ file }) => file)).toEqual([
    "ray.io_rayjobs.yaml",
    "ray.io_rayclusters.yaml",
  ]);
});
