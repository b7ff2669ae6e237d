// A few of the kills that `npm run test:recovery` makes by the hundred. The steps build on each other.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { localBed, sharedBed, type Bed } from "../rig/recovery/beds";
import { runAndKill, seeded, type Victim } from "../rig/recovery/kill";
import { downLeavesNothing, straysOf, upConverges } from "../rig/recovery/verdicts";
import { crash, processesOf } from "../support/scaling";
import { notLinux, unless } from "../support/skips";

const SEED = process.env.RECOVERY_SEED ?? "1";

let local: Bed;
let shared: Bed;

async function kill(bed: Bed, command: string, victim: Victim, after: string, withinMs: number) {
  const delayMs = seeded(SEED, bed.stack, command, after) * withinMs;
  const outcome = await runAndKill(bed.project, [command, bed.stack], { victim, after, delayMs });
  expect(outcome).toBe("killed");
}

/** Another program, which listens where a dead process did. */
async function takePort(port: number): Promise<void> {
  const server = http.createServer((_, response) => response.end()).listen(port, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
}

describe("recovery, which looks for strays in /proc", unless(notLinux), () => {
  beforeAll(async () => {
    local = await localBed();
    shared = await sharedBed(local);
  });
  afterAll(() => Promise.all([local?.project.remove(), shared?.project.remove()]));

  test("down leaves nothing of a first up that was killed half-way through KEDA", async () => {
    await kill(local, "up", "group", "created HostEndpoints keda", 1000);
    await downLeavesNothing(local);
  });

  test("when Pulumi alone is killed its plugins end too, and the next up converges", async () => {
    await kill(local, "up", "pulumi", "created HostEndpoints keda", 1000);
    expect(straysOf(local)).toEqual([]);
    await upConverges(local);
  });

  test("a pull request's up ends the Pulumi that a killed CLI left at work", async () => {
    await kill(shared, "up", "cli", "created ClusterIdentity", 300);
    await shared.project.scalebed(["up", shared.stack]);
    expect(straysOf(shared)).toEqual([]);
  });

  test("a pull request's up brings back what a killed down was deleting", async () => {
    await kill(shared, "down", "group", "deleted KedaDrain", 300);
    await upConverges(shared);
  });

  test("a dead KEDA process whose port is taken comes back on another", async () => {
    const webhooks = async () => (await processesOf(local.project, local.stack))["keda-webhooks"];
    const portOf = ({ pid }: { pid: number }) =>
      Number(/--port=(\d+)/.exec(readFileSync(`/proc/${pid}/cmdline`, "utf8"))![1]);
    const port = portOf(await webhooks());
    await crash([await webhooks()]);
    await takePort(port);
    await local.project.scalebed(["up", local.stack]);
    expect(portOf(await webhooks())).not.toBe(port);
  });

  test("a cluster comes back after a killed replacement and a reboot, with its port taken", async () => {
    const file = path.join(local.project.home, "stacks/local/clusters/cluster/kubeconfig");
    const port = () => Number(/127\.0\.0\.1:(\d+)/.exec(readFileSync(file, "utf8"))![1]);
    await local.reboot!();
    await kill(local, "up", "group", "updated EmulatedPools", 200);
    await local.reboot!();
    const taken = port();
    await takePort(taken);
    await upConverges(local);
    expect(port()).not.toBe(taken);
  });

  test("down leaves nothing after a killed replacement of the cluster, and a killed down", async () => {
    await local.reboot!();
    await kill(local, "up", "group", "updated EmulatedPools", 200);
    await kill(local, "down", "group", "deleted HandOver", 100);
    await downLeavesNothing(local);
  });
});
