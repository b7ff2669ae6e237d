import pMap from "p-map";
import type { KubeClient } from "../../lib/kube/client";
import { Mark, withMarks } from "../../components/core/model/marks";
import { startTestCluster } from "../../test/support/control-plane";
import { Project } from "../../test/support/project";
import type { Scenario } from "../harness";

const NAMESPACES = Number(process.env.BENCH_NAMESPACES ?? 1000);
const PODS_IN_EACH = 10;

/** Loaded into the command, it reports the requests that were made and the peak of resident memory. */
const METER = `
let requests = 0;
require("diagnostics_channel").subscribe("http.client.request.start", () => requests++);
process.on("exit", () => {
  const kiB = /VmHWM:\\s*(\\d+)/.exec(require("fs").readFileSync("/proc/self/status", "utf8"))[1];
  console.error(JSON.stringify({ requests, mebibytes: kiB / 1024 }));
});`;

/** A pull request whose state is gone: a namespace with pods, and a ClusterRole. Every tenth has expired. */
async function addPullRequest(client: KubeClient, pr: number): Promise<void> {
  const name = `e2e-pr-${pr}`;
  const owner = { project: "scalebed", stack: `shared-pr-${pr}` };
  const annotations = { [Mark.expiresAt]: `${pr % 10 === 0 ? 2020 : 2999}-01-01T00:00:00Z` };
  await client.create(
    withMarks({ apiVersion: "v1", kind: "Namespace", metadata: { name, annotations } }, owner),
  );
  const role = {
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRole",
    metadata: { name },
  };
  await client.create(withMarks(role, owner));
  await client.create({
    apiVersion: "v1",
    kind: "ServiceAccount",
    metadata: { name: "app", namespace: name },
  });
  for (let pod = 0; pod < PODS_IN_EACH; pod++) {
    await client.create({
      apiVersion: "v1",
      kind: "Pod",
      metadata: { name: `app-${pod}`, namespace: name },
      spec: {
        schedulerName: "none",
        serviceAccountName: "app",
        containers: [{ name: "app", image: "app" }],
      },
    });
  }
}

async function sweep(
  project: Project,
  expected: number,
): Promise<{ requests: number; mebibytes: number }> {
  const env = { NODE_OPTIONS: `--require ${await project.write("meter.cjs", METER)}` };
  const { stdout, stderr } = await project.scalebed(["sweep", "shared", "--dry-run", "--json"], {
    env,
  });
  const found = JSON.parse(stdout).length;
  if (found !== expected) throw new Error(`The sweep found ${found} objects, not ${expected}.`);
  return JSON.parse(stderr.split("\n").at(-1)!);
}

export const scenario: Scenario = {
  async round() {
    const [cluster, project] = await Promise.all([startTestCluster(), Project.create()]);
    try {
      await project.writeStack("shared", {
        cluster: { platform: "existing", kubeconfig: cluster.kubeconfigFile },
      });
      const empty = await sweep(project, 0);
      const numbers = Array.from({ length: NAMESPACES }, (_, index) => index + 1);
      await pMap(numbers, (pr) => addPullRequest(cluster.client, pr), { concurrency: 16 });
      const full = await sweep(project, 2 * Math.floor(NAMESPACES / 10));
      const what = `\`sweep --dry-run\` of ${NAMESPACES} namespaces and ${NAMESPACES * PODS_IN_EACH} pods`;
      const baseline = { what: "an empty cluster", value: empty.requests };
      return [
        { what: `${what} (requests)`, value: full.requests, unit: "requests", baseline, limit: 2 },
        { what: `${what} (peak memory)`, value: full.mebibytes, unit: "MiB", limit: 300 },
      ];
    } finally {
      await Promise.all([cluster.stop(), project.remove()]);
    }
  },
};
