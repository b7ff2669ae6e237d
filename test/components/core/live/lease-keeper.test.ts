import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { refOf, type KubeClient } from "../../../../lib/kube/client";
import { readIdentity } from "../../../../components/core/live/cluster-identity";
import {
  LeaseHeldError,
  LeaseKeeper,
  type Candidacy,
} from "../../../../components/core/live/lease-keeper";
import { findOrphans } from "../../../../components/core/live/orphans";
import { abandonedOrigins, readLease } from "../../../../components/core/live/run-lease";
import { clearToLeaveCluster } from "../../../../components/core/live/teardown";
import { withMarks, type Owner } from "../../../../components/core/model/marks";
import { startTestCluster, type TestCluster } from "../../../support/control-plane";
import { namespace } from "../../../support/shared-cluster";

const LIVELY = { seconds: 40, renewEveryMs: 100 };
/** Takes the lease, and never renews it. */
const DYING = { seconds: 1, renewEveryMs: 3_600_000 };

let cluster: TestCluster;
let client: KubeClient;
let owner: Owner;
let keepers: LeaseKeeper[] = [];

beforeAll(async () => {
  cluster = await startTestCluster();
  client = cluster.client;
});
afterAll(() => cluster?.stop());
beforeEach(() => void (owner = { project: randomUUID(), stack: "shared-pr-1" }));
afterEach(async () => {
  vi.useRealTimers();
  await Promise.all(keepers.map((keeper) => keeper.release(() => true)));
  keepers = [];
});

async function take(origin: string, more: Partial<Candidacy> = {}): Promise<LeaseKeeper> {
  const process = { host: origin, machine: origin, pid: 1, started: "" };
  const holder = { id: randomUUID(), origin, action: "run", ...process };
  const candidacy = { owner, holder, fateOf: () => "unknown" as const, timing: LIVELY, ...more };
  const keeper = await LeaseKeeper.take(client, candidacy);
  if (keeper) keepers.push(keeper);
  return keeper!;
}

const abandoned = () => abandonedOrigins(client, owner);
const lapse = () => expect.poll(abandoned, { timeout: 30_000 }).not.toEqual([]);

test("of runs that start together one gets the lease, and its release deletes it", async () => {
  const results = await Promise.allSettled(["a", "b", "c", "d"].map((origin) => take(origin)));

  const refusals = results.flatMap((each) => (each.status === "rejected" ? [each.reason] : []));
  expect(refusals).toEqual(Array(3).fill(expect.any(LeaseHeldError)));
  expect(await abandoned()).toEqual([]);
  await keepers[0]!.release(() => false);
  expect(await readLease(client, owner)).toBeUndefined();
});

test("neither the holder's clock nor the rival's decides whether it is renewed", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() - 3_600_000 });
  await take("slow");
  vi.setSystemTime(Date.now() + 7_200_000);

  expect(await abandoned()).toEqual([]);
  await expect(take("fast")).rejects.toThrow("on slow");
});

test("a rival waits out a holder that has stopped renewing, which then knows that it lost", async () => {
  const first = await take("a", { timing: DYING });

  const second = await take("b");

  expect(await abandoned()).toEqual(["a"]);
  expect(await first.renew()).toBe(false);
  await first.release(() => true);
  expect(await second.renew()).toBe(true);
});

test("what this machine knows of the holder outranks the lease's age", async () => {
  await take("a", { timing: DYING });
  await lapse();
  await expect(take("b", { fateOf: () => "alive" })).rejects.toThrow(LeaseHeldError);
  expect(await take("b", { fateOf: () => "ours" })).toBeUndefined();

  await take("c");
  await take("d", { fateOf: () => "dead" });
  expect(await abandoned()).toEqual(["a", "c"]);
});

test("dead origins outlive successors that die or fail, until one has adopted their objects", async () => {
  const dead = { fateOf: () => "dead" as const };
  await take("a");
  await take("b", dead);
  await (await take("c", dead)).release(() => false);
  expect(await abandoned()).toEqual(["a", "b"]);

  const returned = await take("a", { onlyTakeOver: true });
  expect(await abandoned()).toEqual(["b"]);
  await returned.release(() => false);
  expect(await abandoned()).toEqual(["a", "b"]);

  await (await take("d")).release(() => true);
  expect(await take("e", { onlyTakeOver: true })).toBeUndefined();
});

test("a lease that was deleted comes back, unless a successor could have come and gone", async () => {
  const remove = async () => client.delete(refOf((await readLease(client, owner))!));
  const punctual = await take("a");
  await remove();
  expect(await punctual.renew()).toBe(true);
  expect(await readLease(client, owner)).toBeDefined();
  await punctual.release(() => true);

  const starved = await take("b", { timing: DYING });
  await lapse();
  await remove();
  expect(await starved.renew()).toBe(false);
});

test("a destroy is refused under another's live run", async () => {
  const teardown = { owner, identity: await readIdentity(client), ignoreDependents: false };
  await take("a");

  await expect(clearToLeaveCluster(client, teardown)).rejects.toThrow("holds the stack");
  await clearToLeaveCluster(client, { ...teardown, fateOf: () => "ours" });
});

test("a sweep spares a live run's expired namespace, and takes a dead one's lease last", async () => {
  const orphans = async (now = Date.now()) =>
    (await findOrphans(client, { project: owner.project, tracked: new Set(), now })).map(
      ({ object }) => object.kind,
    );
  const annotations = { "scalebed.dev/expires-at": "2020-01-01T00:00:00Z" };
  await client.create(withMarks(namespace("e2e-pr-1", { annotations }), owner));
  await take("a");
  expect(await orphans()).toEqual([]);

  await take("b", { fateOf: () => "dead", timing: DYING });
  await sleep(2100);

  expect(await orphans()).toEqual(["Namespace", "Lease"]);
  expect(await orphans(Date.parse("2019-01-01"))).toEqual([]);
});
