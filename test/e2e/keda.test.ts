import { existsSync, readFileSync } from "node:fs";
import { chmod } from "node:fs/promises";
import path from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { KedaPart } from "../../components/keda/model/manifests";
import { ensureModuleFiles, ensureProgram } from "../../lib/host/tools";
import { packageRoot } from "../../lib/host/folders";
import { isAlive } from "../../lib/host/process-identity";
import { SCALED_OBJECT } from "../../lib/model/scalers";
import { chartsMissing } from "../material";
import { Project } from "../support/project";
import { clientOf, crash, processesOf, scaleWithKeda } from "../support/scaling";

const STACK = "A_Long_Stack_Name".padEnd(70, "_X");
const METRICS = {
  apiVersion: "apiregistration.k8s.io/v1",
  kind: "APIService",
  name: "v1beta1.external.metrics.k8s.io",
};
let project: Project;
const configure = (keda: object) =>
  project.writeStack(STACK, {
    cluster: { platform: "local" },
    keda: { namespace: "autoscaling", ...keda },
  });

beforeAll(async () => {
  project = await Project.create();
  await configure({});
});
afterAll(() => project.remove());

describe("KEDA in a namespace of the user's choice, in a stack with an awkward name", () => {
  it("is finished by the next up when one is killed half-way through it", async () => {
    const launcher = path.join(packageRoot(), "bin", "scalebed");
    const options = {
      cwd: project.root,
      env: project.env,
      extendEnv: false,
      detached: true,
      reject: false,
    };
    const run = execa(launcher, ["up", STACK], { ...options, stdio: "ignore" });
    const log = path.join(
      project.home,
      "stacks",
      STACK,
      "clusters",
      "cluster",
      "logs",
      "keda-operator.log",
    );
    await expect.poll(() => existsSync(log), { timeout: 400_000, interval: 20 }).toBe(true);
    process.kill(-run.pid!, "SIGKILL");
    expect((await run).signal).toBe("SIGKILL");

    await project.scalebed(["up", STACK]);
    await scaleWithKeda(clientOf(project, STACK), "autoscaling", "ours");
  });

  it("runs as a service account, and its webhook refuses a second ScaledObject for one target", async () => {
    const client = clientOf(project, STACK);
    const { spec } = await client.get<any>({
      ...SCALED_OBJECT,
      namespace: "autoscaling",
      name: "ours",
    });
    const second = client.create({
      ...SCALED_OBJECT,
      metadata: { name: "second", namespace: "autoscaling" },
      spec,
    });
    await expect(second).rejects.toThrow(/denied the request.*already managed/);

    const file = path.join(
      project.home,
      "stacks",
      STACK,
      "clusters/cluster/pods/keda-operator/kubeconfig",
    );
    const { stdout } = await project.inShell(STACK, [
      "kubectl",
      "--kubeconfig",
      file,
      "auth",
      "whoami",
    ]);
    expect(stdout).toContain("system:serviceaccount:autoscaling:keda-operator");
  });

  it("runs the user's binaries and manifests in place of its own", async () => {
    const names = {
      operator: "keda",
      adapter: "keda-adapter",
      webhooks: "keda-admission-webhooks",
    };
    for (const [part, name] of Object.entries(names)) {
      const real = await ensureProgram(`keda-${part as KedaPart}`);
      const script = `#!/bin/sh\necho "$@" > "$0.ran"\nexec "${real}" "$@"\n`;
      await chmod(await project.write(`bin/${name}`, script), 0o755);
    }
    const base = path.join(await ensureModuleFiles("keda"), "default");
    const flag = {
      op: "add",
      path: "/spec/template/spec/containers/0/args/-",
      value: "--kube-api-qps=33",
    };
    const kustomization = {
      resources: [path.relative(path.join(project.root, "config"), base)],
      patches: [
        { target: { kind: "Deployment", name: "keda-operator" }, patch: JSON.stringify([flag]) },
      ],
    };
    await project.write("config/kustomization.yaml", JSON.stringify(kustomization));
    await configure({ programs: "./bin", manifests: "./config" });
    await project.scalebed(["up", STACK]);
    const ran = (name: string) =>
      readFileSync(path.join(project.root, "bin", `${name}.ran`), "utf8");
    expect(Object.values(names).map(ran)[0]).toContain(flag.value);
    await scaleWithKeda(clientOf(project, STACK), "autoscaling", "my-build");
  });

  it("keeps ScaledObjects through a move to the real chart, and through an upgrade of it", async ({
    skip,
  }) => {
    if (chartsMissing) skip(chartsMissing);
    const client = clientOf(project, STACK);
    const uid = async () =>
      (await client.get({ ...SCALED_OBJECT, namespace: "autoscaling", name: "ours" }))!.metadata
        .uid;
    const before = await uid();
    for (const version of ["2.19.0", "2.20.2"]) {
      await configure({
        source: "chart",
        version,
        values: { podLabels: { keda: { team: "ml" } } },
      });
      await project.scalebed(["up", STACK]);
      const operator = {
        apiVersion: "apps/v1",
        kind: "Deployment",
        namespace: "autoscaling",
        name: "keda-operator",
      };
      expect((await client.get<any>(operator)).spec.template).toMatchObject({
        metadata: { labels: { team: "ml" } },
        spec: {
          nodeSelector: { "scalebed.dev/pool": "system" },
          containers: [
            { image: `ghcr.io/kedacore/keda:${version}`, imagePullPolicy: "IfNotPresent" },
          ],
        },
      });
      expect(await uid()).toBe(before);
    }
    await scaleWithKeda(client, "autoscaling", "from-the-chart");
  });

  it("watches a namespace that a tenant of the stack creates", async ({ skip }) => {
    if (chartsMissing) skip(chartsMissing);
    await project.writeStack("watching", {
      cluster: { platform: "local" },
      keda: { source: "chart", values: { watchNamespace: "shop" } },
      tenants: { shop: {} },
    });
    await project.scalebed(["up", "watching"]);
    await scaleWithKeda(clientOf(project, "watching"), "shop", "app");
    await project.scalebed(["down", "watching"]);
  });

  it("is not removed while someone else's ScaledObject exists", async () => {
    const client = clientOf(project, STACK);
    await scaleWithKeda(client, "default", "theirs");
    await configure({ mode: "none" });
    const { stderr } = await project.scalebed(["up", STACK], { status: 1 });
    expect(stderr).toContain("ScaledObject default/theirs");
    const theirs = await client.get({ ...SCALED_OBJECT, namespace: "default", name: "theirs" });
    expect(theirs!.metadata).toMatchObject({ finalizers: ["finalizer.keda.sh"] });
    expect(await client.get(METRICS)).toBeDefined();
  });

  it("is removed whole, with the ScaledObject that a test left in its namespace", async () => {
    const client = clientOf(project, STACK);
    const operator = (await processesOf(project, STACK))["keda-operator"];
    await client.delete({ ...SCALED_OBJECT, namespace: "default", name: "theirs" });
    await project.scalebed(["up", STACK]);
    expect(await client.get(METRICS)).toBeUndefined();
    expect(
      await client.get({ apiVersion: "v1", kind: "Namespace", name: "autoscaling" }),
    ).toBeUndefined();
    expect(isAlive(operator)).toBe(false);
  });

  it("goes down after its cluster has died", async () => {
    await crash(Object.values(await processesOf(project, STACK)));
    await project.scalebed(["down", STACK]);
    expect(existsSync(path.join(project.home, "stacks", STACK))).toBe(false);
  });
});
