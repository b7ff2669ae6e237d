import pMap from "p-map";
import { compiledScript } from "../../lib/host/folders";
import { run } from "../../lib/host/run";
import { startTestCluster } from "../../test/support/control-plane";
import { addGpuNode, gpuPod, namespace } from "../../test/support/shared-cluster";
import type { Scenario } from "../harness";

const PODS = 10_000;
const NAMESPACES = Math.ceil(PODS / 10);
const NODES = Math.ceil(PODS / 100);
const PAGE_SIZE = 500;

/** A real workload's pod is about this large, with its status and managed fields. */
const BALLAST = { ballast: "x".repeat(8000) };

/** In a process of its own, so that the peak of memory is the pre-flight's. */
const MEASURE = `
const [kubeconfig, clientModule, inventoryModule, countModule] = process.argv.slice(1);
let requests = 0;
require("node:diagnostics_channel").subscribe("http.client.request.start", () => requests++);
const client = new (require(clientModule).KubeClient)(require("node:fs").readFileSync(kubeconfig, "utf8"));
require(inventoryModule).readGpuInventory(client).then((inventory) => {
  require(countModule).countGpus(inventory, { pools: {} });
  const mebibytes = process.resourceUsage().maxRSS / 1024;
  console.log(JSON.stringify({ requests, mebibytes, claims: inventory.claims.length }));
});
`;

function times(count: number, work: (index: number) => Promise<unknown>): Promise<unknown> {
  return pMap(Array(count).keys(), work, { concurrency: 32 });
}

export const scenario: Scenario = {
  async round() {
    const cluster = await startTestCluster();
    const { client } = cluster;
    try {
      await times(NODES, (index) => addGpuNode(client, `node-${index}`, 100));
      await times(PODS, (index) => {
        const pod = gpuPod(`pod-${index}`, "default", 1, `node-${index % NODES}`);
        return client.create({ ...pod, metadata: { ...pod.metadata, annotations: BALLAST } });
      });
      await times(NAMESPACES, (index) => client.create(namespace(`team-${index}`)));

      const modules = [
        "lib/kube/client",
        "components/pools/live/gpu-inventory",
        "components/pools/model/gpu-count",
      ];
      const args = ["-e", MEASURE, cluster.kubeconfigFile, ...modules.map(compiledScript)];
      const measured = JSON.parse(await run(process.execPath, args)) as Record<
        "requests" | "mebibytes" | "claims",
        number
      >;
      if (measured.claims !== PODS)
        throw new Error(`It counted ${measured.claims} of ${PODS} pods.`);
      const what = `GPU pre-flight with ${PODS} pods and ${NAMESPACES} namespaces`;
      const pages = Math.ceil(PODS / PAGE_SIZE) + Math.ceil(NODES / PAGE_SIZE);
      return [
        { what: `${what}: memory`, value: measured.mebibytes, unit: "MiB", limit: 300 },
        // Besides the pages, each of the two lists asks which kinds the cluster has.
        { what: `${what}: requests`, value: measured.requests, unit: "requests", limit: pages + 2 },
      ];
    } finally {
      await cluster.stop();
    }
  },
};
