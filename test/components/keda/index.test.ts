import { beforeEach, describe, expect, it, vi } from "vitest";
import { Keda } from "../../../components/keda";
import { Charts } from "../../../components/charts";
import { clashesWith } from "../../../components/keda/stack";
import { usersObjectsOf } from "../../../components/charts/model/plan";
import { refuseFaults } from "../../../lib/model/errors";
import { configMap } from "../../support/charts";
import { kedaLike } from "../../support/keda-like";
import { declare, mockCluster, objectsOf, profileWith } from "../../support/mocks";

vi.mock("../../../lib/host/module-manifests", () => ({ moduleManifests: async () => objects }));

let objects = kedaLike();
beforeEach(() => void (objects = kedaLike()));
const planKeda = (options = {}) =>
  Keda.plan(profileWith(), { source: "module", namespace: "keda" }, options);
const shortType = ({ type }: { type: string }) => type.split(":").at(-1);

describe("Keda", () => {
  it("declares the APIService only after the workloads, and leaves its caBundle to the operator", async () => {
    const plan = await planKeda();
    const declared = await declare(() => new Keda("keda", { cluster: mockCluster(), plan }));
    const order = declared.map(shortType);
    const steps = ["Namespace", "KedaCertificates", "Deployment", "APIService", "KedaReadiness"];
    expect(order.filter((type) => steps.includes(type!))).toEqual(steps);
    expect(order).not.toContain("HostProcesses");
    expect(objectsOf(declared, "APIService")[0].spec).not.toHaveProperty("caBundle");
    expect(objectsOf(declared, "Deployment")[0].metadata.annotations).toMatchObject({
      "scalebed.dev/owner": "scalebed/test",
    });
  });

  it("creates the namespaces that it has objects in, and waits for those of the program", async () => {
    objects.push(
      ...["other", "shop"].map((namespace) => configMap("c", { metadata: { namespace } })),
    );
    const plan = await planKeda({ providedNamespaces: ["shop"] });
    const kindsDeclared = async (finish: boolean) => {
      const declared = await declare(() => {
        const keda = new Keda("keda", { cluster: mockCluster(), plan });
        if (finish) keda.finish([]);
      });
      expect(
        objectsOf(declared, "Namespace")
          .map((each) => each.metadata.name)
          .sort(),
      ).toEqual(["keda", "other"]);
      return declared.map(shortType);
    };
    expect(await kindsDeclared(false)).not.toContain("ConfigMap");
    expect(await kindsDeclared(true)).toEqual(
      expect.arrayContaining(["ConfigMap", "KedaReadiness"]),
    );
  });

  it("cannot share the external metrics API with a release", async () => {
    const keda = await planKeda();
    const adapter = { objects: objects.filter(({ kind }) => kind === "APIService") };
    const charts = await Charts.plan(profileWith(), { manifests: { adapter } });
    const others = usersObjectsOf(charts, (section) => [`scalebed:${section}`]);
    expect(() => refuseFaults(clashesWith(keda, others))).toThrow(
      /^scalebed:manifests.adapter: Both this and the stack's KEDA define APIService v1beta1.external.metrics.k8s.io.*keda.mode: none/,
    );
    expect(clashesWith({ warnings: [] }, others)).toEqual([]);
  });

  it("declares nothing for a KEDA that is someone else's", async () => {
    const found = {
      output: { version: "2.19.0", namespace: "keda", managedBy: "helm" },
      warnings: [],
    };
    const declared = await declare(() => new Keda("keda", { cluster: mockCluster(), plan: found }));
    expect(declared.map(({ type }) => type).sort()).toEqual([
      "pulumi:providers:kubernetes",
      "scalebed:index:Keda",
    ]);
  });

  it("refuses to use a KEDA on a cluster that does not exist yet", async () => {
    await expect(Keda.plan(profileWith(), { mode: "existing" })).rejects.toThrow(
      /starts with no KEDA/,
    );
  });
});
