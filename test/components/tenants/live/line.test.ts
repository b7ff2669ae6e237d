// The line for GPUs, on a real API server with one node of 4 GPUs.
import { fork } from "node:child_process";
import { once } from "node:events";
import { appendFile, readFile } from "node:fs/promises";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { writeLease } from "../../../../components/core/live/run-lease";
import { Mark } from "../../../../components/core/model/marks";
import { RUN_LEASES } from "../../../../components/core/model/run-lease";
import type { GpuNeeds } from "../../../../components/pools/model/gpu-verdict";
import { Tenant } from "../../../../components/tenants";
import { holdGpus, waitInLine } from "../../../../components/tenants/live/line";
import {
  releaseReservations,
  sweepReservations,
} from "../../../../components/tenants/live/release";
import {
  entriesOf,
  holdersIn,
  LEDGER,
  ledgerLease,
} from "../../../../components/tenants/model/ledger";
import { refOf } from "../../../../lib/kube/client";
import { Mirror } from "../../../../lib/kube/watch";
import { CheckFailedError } from "../../../../lib/model/errors";
import { checkHealth } from "../../../../program/health";
import { Dice } from "../../../rig/helm/dice";
import { startTestCluster, type TestCluster } from "../../../support/control-plane";
import { declare, profileWith } from "../../../support/mocks";
import { addLastingGpuNode, partyOf, standings } from "../../../support/reservations";
import { eventually, gpuPod, may, namespace, RBAC } from "../../../support/shared-cluster";

const timing = { lastsMs: 40_000, lookEveryMs: 100, countEveryMs: 1000 };

let cluster: TestCluster;
let client: TestCluster["client"];
let stopNode: () => void;

beforeAll(async () => {
  cluster = await startTestCluster();
  client = cluster.client;
  stopNode = await addLastingGpuNode(client, 4);
});
afterEach(() => client.delete(LEDGER));
afterAll(async () => {
  stopNode?.();
  await cluster?.stop();
});

async function up(stack: string, needs: GpuNeeds, onWait?: (news: string) => void) {
  const party = partyOf(stack, needs);
  await waitInLine(client, party, { timing, onWait });
  await client.apply(namespace(stack));
  await holdGpus(client, party, party.requests[0]);
}

const down = (stack: string) => client.delete(refOf(namespace(stack)));

async function plan(gpus: GpuNeeds, { kubeconfig = cluster.kubeconfig, preview = false } = {}) {
  let warnings: string[] = [];
  const profile = profileWith({ standingKubeconfig: kubeconfig });
  await declare(
    async () => ({ warnings } = await Tenant.plan(profile, { name: "planned", gpus, grants: [] })),
    { preview },
  );
  return warnings;
}

test("twelve tenants that each need all the GPUs are served one at a time, in order of arrival", async () => {
  await up("first", { required: 4 });
  const stacks = Array.from({ length: 11 }, (_, index) => `pr-${index + 2}`);
  const served: string[] = [];
  const news = new Map(stacks.map((stack) => [stack, [] as string[]]));
  const runs: Promise<unknown>[] = [];
  const lastIsNext = () => Promise.resolve(news.get("pr-12")!.at(-1)?.includes("number 1 in line"));
  const finish = async (stack: string) => {
    served.push(stack);
    // Several tenants can be served between two looks of a waiter.
    if (stack === "pr-11") await eventually("news for the last in line", lastIsNext);
    await down(stack);
  };
  for (const stack of stacks) {
    const run = up(stack, { required: 4, waitFor: "2m" }, (line) => news.get(stack)!.push(line));
    runs.push(run.then(() => finish(stack)));
    await eventually("its place", () => Promise.resolve(news.get(stack)!.length));
  }
  const owner = { project: "p", stack: "first" };
  const report = await checkHealth({
    owner,
    kubeconfig: cluster.kubeconfig,
    pools: {},
    tenants: [],
  });
  expect(report.gpus).toMatchObject([{ free: 4, reserved: 4 }]);
  expect(report.reservations.map(({ stack, position }) => [stack, position])).toEqual([
    ["p/first", undefined],
    ...stacks.map((stack, index) => [`p/${stack}`, index + 1]),
  ]);

  await down("first");
  await Promise.all(runs);

  expect(served).toEqual(stacks);
  expect(news.get("pr-12")![0]).toMatch(/number 11 in line.*Tenant e2e of p\/first holds 4\./);
  expect(news.get("pr-12")!.at(-1)).toMatch(/number [12] in line/);
});

test("a waiter whose time runs out fails with the holders, and leaves the line", async () => {
  await up("keeper", { required: 3 });
  const late = up("late", { required: 2, waitFor: "200ms" });
  await expect(late).rejects.toThrow(CheckFailedError);
  await expect(late).rejects.toThrow(/p\/keeper holds 3\. Try again later, or raise gpus.waitFor/);
  expect(entriesOf(await client.get(LEDGER))).toHaveLength(1);
});

test("without reserve the pre-flight counts a reservation once, and a preview reserves nothing", async () => {
  await up("busy", { required: 3 });
  await eventually("the pod", () =>
    client.create(gpuPod("a", "busy", 2, "gpu")).catch(() => false),
  );
  expect(await plan({ required: 1 })).toEqual([]);
  await expect(plan({ required: 2 })).rejects.toThrow(/1 GPU is available.*p\/busy holds 3/);
  for (const required of [1, 2]) await plan({ required, reserve: true }, { preview: true });
  expect(await standings(client)).toEqual(["busy holds 3"]);
  await client.delete(refOf(gpuPod("a", "busy", 2)));
});

test("expiry goes by the API server's clock, and a sweep removes what has ended", async () => {
  await up("brief", { required: 4 });
  const expire = (time: number) =>
    client.patch(refOf(namespace("brief")), {
      metadata: { annotations: { [Mark.expiresAt]: new Date(time).toISOString() } },
    });
  const now = Date.now();
  await expire(now + 3_600_000);
  const clock = vi.spyOn(Date, "now").mockReturnValue(now + 7_200_000);
  expect(await standings(client).finally(() => clock.mockRestore())).toEqual(["brief holds 4"]);

  await expire(now - 5000);
  expect(await standings(client)).toEqual([]);
  const swept = { name: "p/brief/e2e", reason: expect.stringContaining("expired") };
  expect(await sweepReservations(client, { dryRun: true })).toMatchObject([swept]);
  expect(await sweepReservations(client)).toMatchObject([{ ...swept, outcome: "removed" }]);
  expect(await client.get(LEDGER)).toBeUndefined();
});

test("a release frees only its own stack's GPUs, and a late write does not bring them back", async () => {
  await up("kept", { required: 4 });
  const stale = await client.get(LEDGER);
  await releaseReservations(client, partyOf("kept", {}, "elsewhere").instance);
  expect(await standings(client)).toEqual(["kept holds 4"]);
  await releaseReservations(client, partyOf("kept", {}).instance);
  expect(await writeLease(client, ledgerLease(entriesOf(stale), stale))).toBe(false);
  expect(await client.get(LEDGER)).toBeUndefined();
});

test("a login without leases cannot reserve, and is warned that it counts no reservations", async () => {
  const metadata = { name: "no-leases" };
  const rules = [
    { apiGroups: [""], resources: ["nodes", "pods", "namespaces"], verbs: ["get", "list"] },
  ];
  await client.create({ apiVersion: RBAC, kind: "ClusterRole", metadata, rules });
  await client.create({
    apiVersion: RBAC,
    kind: "ClusterRoleBinding",
    metadata,
    roleRef: { kind: "ClusterRole", ...metadata },
    subjects: [{ kind: "User", name: "limited" }],
  });
  const config = JSON.parse(cluster.kubeconfig);
  config.users[0].user.as = "limited";
  const kubeconfig = JSON.stringify(config);
  await eventually("the role", () => may(kubeconfig, "list", "nodes"));

  await expect(plan({ required: 1, reserve: true }, { kubeconfig })).rejects.toThrow(
    /^gpus.reserve needs permission to get, create, update and delete leases/,
  );
  expect(await plan({ required: 1 }, { kubeconfig })).toEqual([
    expect.stringMatching(/reservations are not counted.*forbidden/),
  ]);
});

test("a ledger that cannot be read is never overwritten", async () => {
  const { name, namespace, ...kind } = LEDGER;
  await client.create({ ...kind, metadata: { name, namespace } });
  await expect(up("blind", { required: 1 })).rejects.toThrow("kubectl delete lease scalebed-gpus");
  expect(await plan({ required: 1 })).toEqual([expect.stringContaining("cannot be read")]);
});

const STAGES = ["waiting", "granted", "holding", "at any time"];

test("20 tenants race for 4 GPUs while some are killed", { timeout: 240_000 }, async () => {
  const dice = new Dice(process.env.SCALEBED_TEST_SEED ?? "gpus");
  const journal = path.join(cluster.folder, "journal");
  const fates = dice.shuffled([...STAGES, ...STAGES, ...Array<undefined>(12).fill(undefined)]);
  const racers = fates.map((diesWhen, index) => {
    const stack = `racer-${index}`;
    const settings = {
      kubeconfig: cluster.kubeconfig,
      party: partyOf(stack, { required: 1 + dice.below(4), waitFor: "3m" }, stack),
      timing: { ...timing, lastsMs: 3000, lookEveryMs: 250 },
      journal,
      skewMs: (dice.below(21) - 10) * 3_600_000,
      useMs: dice.below(200),
      diesWhen,
    };
    const env = { ...process.env, RACER: JSON.stringify(settings) };
    const child = fork("test/support/racer.cjs", { env, execArgv: [] });
    onTestFinished(() => void child.kill("SIGKILL"));
    return { stack, diesWhen, child, lifeMs: dice.below(3000), ready: once(child, "message") };
  });
  // A watch shows every version of the ledger.
  const reserved: number[] = [];
  const watch = new AbortController();
  await Mirror.start(
    client,
    { ...RUN_LEASES, fieldSelector: `metadata.name=${LEDGER.name}` },
    {
      signal: watch.signal,
      keep: (lease) => reserved.push(sumOf(holdersIn(entriesOf(lease)).map(({ gpus }) => gpus))),
    },
  );
  await Promise.all(racers.map(({ ready }) => ready));

  const results = await Promise.all(
    racers.map(async ({ stack, diesWhen, child, lifeMs }) => {
      child.send("go");
      if (diesWhen === "at any time") void sleep(lifeMs).then(() => child.kill("SIGKILL"));
      const [exitCode, signal] = await once(child, "exit");
      if (signal !== "SIGKILL") return { stack, exitCode };
      // A dead holder keeps its GPUs until somebody takes it down.
      await appendFile(journal, `${stack} 0\n`);
      await down(stack);
      return undefined;
    }),
  ).finally(() => watch.abort());

  // The tenants' own account of what they used does not depend on the ledger.
  const using = new Map<string, number>();
  const served = new Set<string>();
  const used = (await readFile(journal, "utf8"))
    .trim()
    .split("\n")
    .map((line) => {
      const [stack, gpus] = line.split(" ");
      if (gpus !== "0") served.add(stack);
      return sumOf([...using.set(stack, Number(gpus)).values()]);
    });
  const survivors = results.filter((result) => result !== undefined);
  expect([Math.max(...reserved), Math.max(...used)]).toEqual([4, 4]);
  expect(survivors.length).toBeGreaterThanOrEqual(12);
  expect(survivors.length).toBeLessThanOrEqual(16);
  expect(survivors.filter(({ stack, exitCode }) => exitCode !== 0 || !served.has(stack))).toEqual(
    [],
  );
});

function sumOf(numbers: number[]): number {
  return numbers.reduce((sum, each) => sum + each, 0);
}
