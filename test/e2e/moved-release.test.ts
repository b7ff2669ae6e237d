// A release's objects, password and hooks while its place in the stack file changes.
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { refOf } from "../../lib/kube/client";
import { configMap, hook, job, object, writeChart } from "../support/charts";
import { startTestCluster, type TestCluster } from "../support/control-plane";
import { Project } from "../support/project";

const metadata = { namespace: "team", labels: { release: "{{ .Release.Name }}" } };
const secret = object("v1", "Secret", "db", {
  metadata,
  data: { password: "{{ randAlphaNum 24 | b64enc }}" },
});
const accessModes = ["ReadWriteOnce"];
const claim = object("v1", "PersistentVolumeClaim", "db", {
  metadata,
  spec: {
    accessModes,
    storageClassName: "{{ .Values.class | default `slow` }}",
    resources: { requests: { storage: "1Gi" } },
  },
});
// A Job that needs no pod succeeds at once.
const seed: any = job("seed", { ...metadata, ...hook("post-install") });
seed.spec = { template: seed.spec.template, completions: 0 };

const backup = configMap("backup", { metadata: { ...metadata, ...hook("pre-upgrade") } });

let cluster: TestCluster;
let project: Project;

beforeAll(async () => {
  [cluster, project] = await Promise.all([startTestCluster(), Project.create()]);
  await writeChart(path.join(project.root, "db"), [secret, claim, seed, backup]);
});
afterAll(() => Promise.all([project?.remove(), cluster?.stop()]));

async function up(sections: object) {
  await project.writeStack("site", {
    cluster: { platform: "existing", kubeconfig: cluster.kubeconfigFile },
    keda: { mode: "none" },
    tenants: { team: {} },
    ...sections,
  });
  await project.scalebed(["up", "site"]);
  const live = await Promise.all(
    [secret, claim, seed].map((each) => cluster.client.get<any>(refOf(each))),
  );
  return { uids: live.map((each) => each.metadata.uid), password: live[0].data.password };
}

test("a release that is renamed, and then moved into a tenant, loses nothing and is not installed again", async () => {
  const release = { chart: "./db", namespace: "team" };
  const installed = await up({ charts: { db: release } });
  expect(await up({ charts: { store: release } })).toEqual(installed);
  expect(await up({ tenants: { team: { charts: { store: release } } } })).toEqual(installed);
});

test("an upgrade that is refused runs no hook, and costs no password once it is taken back", async () => {
  const spec = {
    accessModes,
    storageClassName: "slow",
    capacity: { storage: "1Gi" },
    hostPath: { path: "/db" },
  };
  await cluster.client.create(object("v1", "PersistentVolume", "db", { spec }));
  const live = (manifest: any) => cluster.client.get<any>(refOf(manifest));
  await expect
    .poll(async () => (await live(claim)).status.phase, { timeout: 60_000 })
    .toBe("Bound");
  const before = await Promise.all([backup, secret].map(live));

  const upWith = (values?: object) =>
    up({ tenants: { team: { charts: { store: { chart: "./db", values } } } } });
  await expect(upWith({ class: "fast" })).rejects.toThrow("--allow-replace");
  expect((await upWith()).password).toBe(before[1].data.password);
  expect((await live(backup)).metadata.uid).toBe(before[0].metadata.uid);
});
