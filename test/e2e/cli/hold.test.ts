// Runs of one pull request's stack on a shared cluster, from two homes.
import { existsSync, readFileSync } from "node:fs";
import { rm, symlink } from "node:fs/promises";
import path from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { readLease } from "../../../components/core/live/run-lease";
import { holderOf } from "../../../components/core/model/run-lease";
import { packageRoot } from "../../../lib/host/folders";
import { identify, isAlive } from "../../../lib/host/process-identity";
import { refOf } from "../../../lib/kube/client";
import { NAMESPACE } from "../../../lib/model/kinds";
import { startTestCluster, type TestCluster } from "../../support/control-plane";
import { launcher, Project } from "../../support/project";

const PATIENT = { timeout: 180_000, interval: 50 };
const WAIT = "echo $$ > pid; mv pid started; until [ -e finish ]; do sleep 0.1; done";

let cluster: TestCluster;
let project: Project;
let elsewhere: { SCALEBED_HOME: string };

const inProject = (file: string) => path.join(project.root, file);
const leaseOf = (pr: number) =>
  readLease(cluster.client, { project: "scalebed", stack: `shared-pr-${pr}` });
const namespaceOf = (pr: number) => cluster.client.get({ ...NAMESPACE, name: `e2e-pr-${pr}` });
const json = async (...args: string[]) =>
  JSON.parse((await project.scalebed([...args, "--json"])).stdout);

/** In a process group of its own, as a shell would start it. */
function startRun(pr: number, script: string, ...flags: string[]) {
  const args = ["run", "shared", "--pr", String(pr), ...flags, "--", "sh", "-c", script, launcher];
  const options = { cwd: project.root, env: project.env, extendEnv: false, reject: false };
  const run = execa(launcher, args, { ...options, stdin: "ignore", detached: true });
  onTestFinished(() => void run.kill("SIGKILL"));
  return run;
}

async function suiteAtWork() {
  await expect.poll(() => existsSync(inProject("started")), PATIENT).toBe(true);
  return identify(Number(readFileSync(inProject("started"), "utf8")))!;
}

beforeAll(async () => {
  [cluster, project] = await Promise.all([startTestCluster(), Project.create()]);
  elsewhere = { SCALEBED_HOME: inProject("elsewhere") };
  await project.writeStack("shared", {
    cluster: { platform: "existing", kubeconfig: cluster.kubeconfigFile },
    keda: { mode: "none" },
    tenants: { e2e: {} },
  });
});
beforeEach(async () => {
  for (const file of ["started", "finish"]) await rm(inProject(file), { force: true });
});
afterAll(() => Promise.all([cluster?.stop(), project?.remove()]));

test("a run keeps every other command off its stack, but not its own suite", async () => {
  const run = startRun(1, `${WAIT}; "$0" down shared --pr 1`, "--ttl", "1s");
  await expect.poll(() => json("list"), PATIENT).toMatchObject([{ status: "partial" }]);
  await suiteAtWork();

  for (const env of [{}, elsewhere]) {
    for (const [command, ...rest] of [["run", "--", "true"], ["up"], ["down", "--unlock"]]) {
      const args = [command!, "shared", "--pr", "1", ...rest];
      const { stderr } = await project.scalebed(args, { env, status: 1 });
      expect(stderr).toContain(`is busy: "scalebed run" (pid ${run.pid} `);
    }
  }
  const kept = [{ outcome: "kept", reason: "a live run holds it" }];
  expect([await json("sweep", "--dry-run"), await json("sweep")]).toMatchObject([kept, kept]);
  const sweep = await project.scalebed(["sweep", "shared"], { env: elsewhere });
  expect(sweep.stdout).toBe("Nothing to sweep.");
  expect((await namespaceOf(1))!.metadata.deletionTimestamp).toBeUndefined();

  await project.write("finish", "");
  expect(await run).toMatchObject({ exitCode: 0, stdout: "shared-pr-1 is removed." });
  expect([await namespaceOf(1), await leaseOf(1)]).toEqual([undefined, undefined]);
});

test("a killed run's suite ends, and another home takes its stack over at once", async () => {
  const run = startRun(2, `trap '' TERM; ${WAIT}`);
  const suite = await suiteAtWork();
  const { uid } = (await namespaceOf(2))!.metadata;

  process.kill(run.pid!, "SIGKILL");

  const args = ["run", "shared", "--pr", "2", "--keep", "--", "true"];
  const { stderr } = await project.scalebed(args, { env: elsewhere });
  expect(stderr).not.toContain("Waiting to see");
  expect([(await namespaceOf(2))!.metadata.uid, await leaseOf(2)]).toEqual([uid, undefined]);
  await expect.poll(() => isAlive(suite), PATIENT).toBe(false);
});

test("the first home's next run is refused, and leaves the kept stack alone", async () => {
  const { stderr } = await project.scalebed(["run", "shared", "--pr", "2", "--", "true"], {
    status: 1,
  });

  expect(stderr).toContain("is already up on this cluster from another backend or home folder");
  expect((await namespaceOf(2))!.metadata.deletionTimestamp).toBeUndefined();
  expect(await leaseOf(2)).toBeUndefined();
});

test("two sweeps at once both succeed", async () => {
  await project.scalebed(["up", "shared", "--pr", "2", "--ttl", "1s"], { env: elsewhere });
  const sweep = () => project.scalebed(["sweep"], { env: elsewhere });

  for (const { stdout } of await Promise.all([sweep(), sweep()]))
    expect(stdout).toMatch(/^removed: stack shared-pr-2/);
  expect([await namespaceOf(2), await leaseOf(2)]).toEqual([undefined, undefined]);
});

test("a run that has lost its lease stops its suite, and takes nothing down", async () => {
  const run = startRun(3, WAIT);
  await suiteAtWork();
  const lease = (await leaseOf(3))!;
  const successor = { ...holderOf(lease), id: "successor", machine: "another" };

  await cluster.client.patch(refOf(lease), {
    metadata: { annotations: { "scalebed.dev/holder": JSON.stringify(successor) } },
    spec: { holderIdentity: successor.id, leaseDurationSeconds: 1 },
  });

  const { exitCode, stderr } = await run;
  expect([exitCode, stderr]).toEqual([143, expect.stringContaining("took shared-pr-3 over")]);
  expect((await namespaceOf(3))!.metadata.deletionTimestamp).toBeUndefined();
  expect((await leaseOf(3))!.spec.holderIdentity).toBe("successor");
});

test("Ctrl-C in the teardown says what is left, and how to remove it", async () => {
  const run = startRun(3, "true");
  let said = "";
  run.stderr.on("data", (text) => (said += text));
  const log = path.join(project.home, "stacks", "shared-pr-3", "pulumi.log");
  const isDestroying = () => said.includes("Taking down") && readFileSync(log, "utf8");
  await expect.poll(isDestroying, PATIENT).toMatch(/^Destroying/);

  process.kill(-run.pid!, "SIGINT");

  expect((await run).exitCode).toBe(1);
  expect(said).toMatch(/left: Namespace e2e-pr-3\. Remove it with: scalebed down shared-pr-3\n/);
  expect(await leaseOf(3)).toBeUndefined();
});

test("the vitest set-up holds its stack too, and takes it down at Ctrl-C", async () => {
  const vitest = inProject("node_modules/vitest");
  await symlink(path.join(packageRoot(), "node_modules", "vitest"), vitest);
  const config = { globalSetup: "setup.mjs", testTimeout: 0 };
  await project.write(
    "vitest.config.mjs",
    `export default { test: { ...${JSON.stringify(config)}, server: { deps: { external: [/dist/] } } } };`,
  );
  await project.write(
    "setup.mjs",
    'import { withStack } from "scalebed/testing";\nexport default withStack("shared", { pr: 3 });',
  );
  await project.write(
    "endless.test.mjs",
    `import { writeFileSync } from "node:fs";
    import { test } from "vitest";
    test("never ends", () => new Promise(() => writeFileSync("started", "")));`,
  );
  const options = { cwd: project.root, env: project.env, extendEnv: false, reject: false };
  const suite = execa(process.execPath, [path.join(vitest, "vitest.mjs"), "run"], options);
  onTestFinished(() => void suite.kill("SIGKILL"));
  await expect.poll(() => existsSync(inProject("started")), PATIENT).toBe(true);
  const refused = await project.scalebed(["down", "shared", "--pr", "3"], { status: 1 });
  expect(refused.stderr).toContain("is busy");

  suite.kill("SIGINT");

  expect((await suite).stdout).toContain("shared-pr-3 is removed.");
  expect([await namespaceOf(3), await leaseOf(3)]).toEqual([undefined, undefined]);
});
