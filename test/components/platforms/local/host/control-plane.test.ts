import { existsSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { lifecycle } from "../../../../../components/platforms/local/resources/local-cluster";
import { Daemons } from "../../../../../lib/host/daemons";
import { isAlive } from "../../../../../lib/host/process-identity";
import { KubeClient } from "../../../../../lib/kube/client";
import { waitUntil } from "../../../../../lib/kube/wait";
import { startTestCluster, type TestCluster } from "../../../../support/control-plane";

let cluster: TestCluster;
let daemons: Daemons;

beforeAll(async () => {
  cluster = await startTestCluster();
  daemons = new Daemons(cluster.folder);
});
afterAll(() => cluster.stop());

const identityOf = (name: string) => JSON.parse(readFileSync(daemons.recordFile(name), "utf8"));
const configMap = (name: string) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, namespace: "default", labels: { paged: "yes" } },
});

describe("a local control plane", () => {
  it("keeps etcd behind a socket that only the user can reach", () => {
    expect(statSync(path.join(cluster.folder, "etcd-clients:0")).isSocket()).toBe(true);
    expect(statSync(cluster.folder).mode & 0o077).toBe(0);
    expect(statSync(cluster.kubeconfigFile).mode & 0o077).toBe(0);
  });

  it("refuses a caller with no credentials", async () => {
    const anonymous = JSON.parse(cluster.kubeconfig);
    anonymous.users[0].user = {};
    const listing = new KubeClient(JSON.stringify(anonymous)).list({
      apiVersion: "v1",
      kind: "Secret",
    });
    await expect(listing).rejects.toMatchObject({ status: 403 });
  });

  it("serves lists longer than a page, and tells absent from present", async () => {
    const { client } = cluster;
    for (let batch = 0; batch < 11; batch++) {
      await Promise.all(
        Array.from({ length: 46 }, (_, i) => client.create(configMap(`c-${batch}-${i}`))),
      );
    }
    const query = { apiVersion: "v1", kind: "ConfigMap", namespace: "default" };
    expect(await client.list({ ...query, labelSelector: "paged" })).toHaveLength(506);
    expect(await client.get({ ...query, name: "nothing" })).toBeUndefined();
    expect(await client.list({ apiVersion: "example.com/v1", kind: "Nothing" })).toEqual([]);
    expect(await client.delete({ ...query, name: "c-0-0" })).toBe(true);
    expect(await client.delete({ ...query, name: "c-0-0" })).toBe(false);
  });

  it("restarts a dead controller in place, and is replaced when etcd has died", async () => {
    const { folder, kubeconfig } = cluster;
    const spec = { folder, name: "test", kubernetesVersion: "1.34", featureGates: {}, kwok: false };
    const result = { kubeconfig, port: Number(new URL(cluster.client.connection.server).port) };
    const kill = async (name: string) => {
      process.kill(identityOf(name).pid, "SIGKILL");
      await waitUntil(name, async () => ((await daemons.isRunning(name)) ? "alive" : undefined), {
        timeoutMs: 10_000,
      });
    };
    expect(await lifecycle.inspect!(spec, result)).toBeUndefined();

    await kill("kube-scheduler");
    expect(await lifecycle.inspect!(spec, result)).toEqual({
      description: "not running: kube-scheduler",
      replace: false,
    });
    await lifecycle.update!(spec, { spec, result });
    expect(await lifecycle.inspect!(spec, result)).toBeUndefined();

    await kill("etcd");
    expect(await lifecycle.inspect!(spec, result)).toMatchObject({ replace: true });
  });

  it("leaves no process or file, and is then unreachable, not empty", async () => {
    const identities = (await daemons.names()).map(identityOf);
    await cluster.stop();
    expect(identities).toHaveLength(4);
    expect(identities.filter(isAlive)).toEqual([]);
    expect(existsSync(cluster.folder)).toBe(false);
    const lookUp = cluster.client.get({ apiVersion: "v1", kind: "Namespace", name: "default" });
    await expect(lookUp).rejects.toThrow(/Cannot reach the cluster/);
  });
});
