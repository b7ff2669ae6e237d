import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { symlink } from "node:fs/promises";
import http from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { packageRoot } from "../../lib/host/folders";
import { SCALED_OBJECT } from "../../lib/model/scalers";
import { CHROMIUM, launchChromium, NO_CHROMIUM, openPage } from "../support/browser";
import { filesIn, occurrences } from "../support/diagnosis";
import { Project } from "../support/project";
import { clientOf } from "../support/scaling";
import { podSpec, workload } from "../support/workloads";

const MODEL = JSON.stringify({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "model" },
  spec: {
    selector: { matchLabels: { app: "model" } },
    template: {
      metadata: { labels: { app: "model" } },
      spec: {
        tolerations: [{ operator: "Exists" }],
        containers: [
          { name: "model", image: "model", resources: { limits: { "nvidia.com/gpu": 1 } } },
        ],
      },
    },
  },
});

let project: Project;
const isUp = () => existsSync(path.join(project.home, "stacks", "ci"));
const inProject = (file: string) => path.join(project.root, file);
const diagnostics = (...parts: string[]) => path.join(project.home, "diagnostics", ...parts);
const diagnosisIn = (folder: string) =>
  JSON.parse(readFileSync(path.join(folder, "diagnosis.json"), "utf8"));

beforeAll(async () => {
  project = await Project.create();
  await project.write("model.json", MODEL);
  await project.writeStack("ci", {
    cluster: { platform: "local", pools: { gpu: { max: 1, gpu: { model: "h100" } } } },
    keda: { mode: "none" },
    tenants: { e2e: {} },
    suite: { preset: "llm-d", env: { NOTE: "$(id) {{tenants.e2e.namespaces.e2e}}" } },
  });
});
afterAll(() => project.remove());

describe("scalebed run", () => {
  it("refuses an unknown command or tenant, or a folder in use, before it brings anything up", async () => {
    await project.scalebed(["run", "ci", "--", "no-such-program"], { status: 2 });
    await project.scalebed(["run", "ci", "--tenant", "nobody", "--", "true"], { status: 2 });
    await project.scalebed(["run", "ci", "--diagnostics", ".", "--", "true"], { status: 2 });
    expect(isUp()).toBe(false);
  });

  it("returns a failure's status, and with --keep-on-failure keeps all but the GPUs", async () => {
    const script =
      'kubectl apply -f model.json >&2 && kubectl rollout status deploy/model >&2 && echo "$NOTE|$LLMD_NS" && exit 7';
    const args = ["run", "ci", "--tenant", "e2e", "--keep-on-failure", "--", "sh", "-c", script];
    const { stdout } = await project.scalebed(args, { status: 7 });
    expect(stdout).toBe("$(id) e2e|e2e");
    const client = clientOf(project, "ci");
    expect(await client.list({ apiVersion: "v1", kind: "Pod", namespace: "e2e" })).toEqual([]);
    expect(
      await client.list({ apiVersion: "apps/v1", kind: "Deployment", namespace: "e2e" }),
    ).toHaveLength(1);
  });

  it("lets diagnose look at the kept stack, without losing the run's recording", async () => {
    await project.scalebed(["diagnose", "ci", "--tenant", "nobody"], { status: 2 });
    const { stdout } = await project.scalebed(["diagnose", "ci", "--tenant", "e2e", "--json"]);
    const { folder, recorded, namespaces, clusters, notCollected } = JSON.parse(stdout);
    expect([folder, recorded, namespaces, notCollected]).toEqual([
      diagnostics("ci"),
      false,
      ["e2e"],
      [],
    ]);
    expect(clusters[0].events).toContainEqual(
      expect.objectContaining({ reason: "TriggeredScaleUp", lane: "Pool/gpu" }),
    );
    const ofRun = diagnosisIn(diagnostics("ci", "failed-run"));
    expect(ofRun).toMatchObject({ recorded: true, occasion: "sh ended with status 7" });
  });

  it("resumes what it had stopped, and after a pass leaves no diagnosis", async () => {
    const command = "kubectl -n e2e get deploy/model -o jsonpath={.spec.replicas}".split(" ");
    const { stdout } = await project.scalebed(["run", "ci", "--keep", "--", ...command]);
    expect(stdout).toBe("1");
    expect(existsSync(diagnostics("ci"))).toBe(false);
  });

  it("passes SIGTERM on, writes what it has recorded, and still tears down", async () => {
    const script = "trap 'echo got TERM; exit 9' TERM; touch started; sleep 600 & wait";
    const launcher = path.join(packageRoot(), "bin", "scalebed");
    const run = execa(launcher, ["run", "ci", "--keep-on-failure", "--", "sh", "-c", script], {
      cwd: project.root,
      env: project.env,
      extendEnv: false,
      stdin: "ignore",
      reject: false,
    });
    await expect.poll(() => existsSync(inProject("started")), { timeout: 400_000 }).toBe(true);
    process.kill(run.pid!, "SIGTERM");
    expect(await run).toMatchObject({ exitCode: 9, stdout: "got TERM" });
    expect(isUp()).toBe(false);
    expect(diagnosisIn(diagnostics("ci")).occasion).toBe("sh got SIGTERM");
  });
});

describe("a scaling test that fails", () => {
  const folder = () => diagnostics("scaling-pr-7");

  it("leaves a diagnosis that outlasts the stack, names the causes, and holds no secret", async () => {
    let queued = 0;
    const broken = http.createServer(({ url }, response) => {
      if (url !== "/queue") return void response.writeHead(503).end();
      response.end(`{"n": ${++queued}}`);
      void project.write(`asked-${queued}`, "");
    });
    await once(broken.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => broken.close().closeAllConnections());
    const url = `http://user:PLANTED-url@127.0.0.1:${(broken.address() as AddressInfo).port}/PLANTED-secret`;
    const gpus = (count: number) =>
      podSpec({ "nvidia.com/gpu": count }, { tolerations: [{ operator: "Exists" }] });
    const trigger = {
      type: "metrics-api",
      metadata: { url, valueLocation: "n", targetValue: "1" },
    };
    // It stays at 0 replicas, where its HPA reports no metric.
    const queue = {
      type: "metrics-api",
      name: "queue",
      metadata: {
        ...trigger.metadata,
        url: `${new URL(url).origin}/queue`,
        activationTargetValue: "100000",
      },
    };
    const items = [
      workload("Deployment", "idle", podSpec(), 0),
      {
        ...SCALED_OBJECT,
        metadata: { name: "idle", namespace: "default" },
        spec: { scaleTargetRef: { name: "idle" }, pollingInterval: 1, triggers: [queue] },
      },
      workload("Deployment", "model", gpus(1), 2),
      workload("Deployment", "giant", gpus(8), 1),
      workload("Deployment", "router", podSpec(), 0),
      {
        ...SCALED_OBJECT,
        metadata: { name: "router", namespace: "default" },
        spec: { scaleTargetRef: { name: "router" }, pollingInterval: 1, triggers: [trigger] },
      },
    ];
    await project.write("scaling.json", JSON.stringify({ apiVersion: "v1", kind: "List", items }));
    await project.writeStack("scaling", {
      cluster: { platform: "local", pools: { gpu: { max: 1, gpu: { model: "h100" } } } },
      tenants: { e2e: { secrets: { hub: { fromEnv: "HUB" } } } },
    });
    const script = `set -e
      kubectl apply -f scaling.json
      kubectl wait --timeout=120s deploy/model --for=jsonpath={.status.readyReplicas}=1
      kubectl wait --timeout=120s scaledobject/router --for=condition=Ready=False
      timeout 120 sh -c 'until kubectl get events | grep -q "max node group size"; do sleep 0.2; done'
      timeout 120 sh -c 'until [ -e asked-5 ]; do sleep 0.2; done'
      kubectl delete -f scaling.json
      exit 5`;
    const { stderr } = await project.scalebed(
      ["run", "scaling", "--pr", "7", "--", "sh", "-c", script],
      {
        status: 5,
        env: { HUB: "PLANTED-secret" },
      },
    );
    expect(existsSync(path.join(project.home, "stacks", "scaling-pr-7"))).toBe(false);
    expect(stderr).toContain(`Diagnosis: ${folder()}\n`);
    expect(stderr.match(/^problem: .*/gm)).toEqual([
      "problem: Pool gpu is at max, so 1 pod of default/model got no node",
      "problem: 1 pod of default/giant fits no pool",
      "problem: A trigger of ScaledObject default/router is failing",
    ]);
    const files = filesIn(folder());
    expect(occurrences(files, /PLANTED|PRIVATE KEY|LS0tLS1CRUdJT|eyJhbGci/)).toEqual([]);
    expect(files["clusters/cluster/logs/processes/keda-operator.log"]).toContain("/[secret]");
    expect(files["clusters/cluster/objects/deleted/ScaledObject.yaml"]).toContain("metrics-api");
    expect(files["clusters/cluster/objects/Node.yaml"]).toContain("scalebed.dev/pool: gpu");
    expect(diagnosisIn(folder()).notCollected).toEqual([]);
    const idle = diagnosisIn(folder()).clusters[0].workloads.find(
      ({ name }: any) => name === "idle",
    );
    expect(idle.metrics).toMatchObject([{ name: "queue", target: 1, isPerReplica: false }]);
    expect(idle.metrics[0].samples[0].value).toBeGreaterThan(0);

    const late = await project.scalebed(["diagnose", "scaling", "--pr", "7"], { status: 1 });
    expect(late.stderr).toContain(`Its last diagnosis is in ${folder()}`);
  });

  it("shows them in a browser, with KEDA's and the autoscaler's events", async ({ skip }) => {
    skip(!CHROMIUM, NO_CHROMIUM);
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const { page, mishaps } = await openPage(browser, path.join(folder(), "timeline.html"));
    expect(await page.locator("#finding-1 .title").textContent()).toContain("Pool gpu is at max");
    const lane = (name: string) =>
      page.locator(".lane", { has: page.getByTitle(name, { exact: true }) });
    expect((await lane("model").locator("path.pending").boundingBox())!.width).toBeGreaterThan(0);
    expect(await lane("gpu").locator(".ending").textContent()).toContain("1 ready, at max");
    await lane("gpu").getByRole("img", { name: "ScaledUpGroup" }).waitFor();
    await lane("router")
      .getByRole("img", { name: "KEDAScalerFailed" })
      .first()
      .hover({ force: true });
    expect(await page.locator("#tip").textContent()).toContain("503");
    expect(await page.locator(".of-metric:has(path.metric) + .lane .name").textContent()).toBe(
      "idle",
    );
    expect(mishaps).toEqual([]);
  });
});

describe("the vitest set-up", () => {
  it("gives a suite its stack, in which the waits see a GPU pool wake, diagnoses a failure, and takes it down", async () => {
    await symlink(
      path.join(packageRoot(), "node_modules", "vitest"),
      inProject("node_modules/vitest"),
    );
    // A linked package would be compiled again; an installed one is loaded as it is.
    await project.write(
      "vitest.config.mjs",
      `export default { test: { globalSetup: "setup.mjs", testTimeout: 300000, server: { deps: { external: [/dist/] } } } };`,
    );
    await project.write(
      "setup.mjs",
      'import { withStack } from "scalebed/testing";\nexport default withStack("ci", { diagnostics: "artifacts" });',
    );
    await project.write(
      "gpu.test.mjs",
      `import { execFileSync } from "node:child_process";
      import { waitForPoolNodes, waitForReplicas } from "scalebed/testing";
      import { test } from "vitest";
      test("a pod wakes the pool", async () => {
        execFileSync("kubectl", ["apply", "-f", "model.json"]);
        await waitForPoolNodes("gpu", 1);
        await waitForReplicas({ name: "model" }, 1);
      });
      test("a second node never comes", async () => {
        execFileSync("kubectl", ["scale", "deploy/model", "--replicas=2"]);
        await waitForReplicas({ name: "model" }, 2, { timeout: "1s" });
      });`,
    );
    const { all } = await project.run(process.execPath, ["node_modules/vitest/vitest.mjs", "run"], {
      env: { NO_COLOR: "1" },
      status: 1,
    });
    expect(all).toMatch(/Tests +1 failed \| 1 passed/);
    expect(diagnosisIn(inProject("artifacts")).findings[0].code).toBe("pool-at-max");
    expect(isUp()).toBe(false);
  });
});
