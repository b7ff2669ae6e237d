// The fit function against the real scheduler. Each case has a node of its own, and a pod tied to it.
import * as fc from "fast-check";
import pMap from "p-map";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { conditionOf } from "../../../../lib/model/kube-object";
import { HOSTNAME_LABEL, isNodeReady, NODE, type Node } from "../../../../lib/model/node";
import { POD, type Pod } from "../../../../lib/model/pod";
import { podRequests } from "../../../../lib/model/pod-requests";
import { roomOn } from "../../../../components/pools/model/scaling/snapshot";
import { trackNode, trackPod } from "../../../../components/pools/model/scaling/tracked";
import { startTestCluster, type TestCluster } from "../../../support/control-plane";
import * as generated from "../../../support/pod-arbitraries";
import { pod, podSpec } from "../../../support/workloads";

interface Case {
  spec: any;
  labels?: object;
  taints?: object[];
  allocatable?: object;
  /** A pod that is on the node already. */
  resident?: any;
}

const OVERHEAD = { cpu: "35m", memory: "1Mi" };
const PATIENCE = { timeout: 45_000, interval: 200 };

/** The node has just what we say that the pod needs, or one unit less of something. */
const tightCase = fc
  .tuple(generated.resourceSpec, fc.boolean(), fc.option(fc.nat(), { freq: 2 }))
  .map(([asked, sandboxed, shortOf]): Case => {
    const spec = {
      ...asked,
      ...(sandboxed && { runtimeClassName: "sandbox", overhead: OVERHEAD }),
    };
    const needs = Object.entries(podRequests(spec)).filter(([, amount]) => amount > 0);
    const offers = needs.map(([name, amount], index) => {
      const offered = shortOf !== null && shortOf % needs.length === index ? amount - 1 : amount;
      return [name, name === "cpu" ? `${offered}m` : String(offered)];
    });
    return { spec, allocatable: Object.fromEntries(offers) };
  });

const taintCase = fc.record({
  taints: generated.taints,
  spec: generated.tolerations.map((tolerations) => podSpec({}, { tolerations })),
});

const labelCase = fc.record({
  labels: generated.labels,
  spec: fc.oneof(
    { weight: 3, arbitrary: generated.affinity.map((affinity) => podSpec({}, { affinity })) },
    generated.labels.map((nodeSelector) => podSpec({}, { nodeSelector })),
  ),
});

const neighbour = fc
  .record({
    cpu: fc.constantFrom("1", "1001m"),
    hostPort: fc.constantFrom(undefined, 80, 81),
    protocol: fc.constantFrom("TCP", "UDP"),
  })
  .map(({ cpu, ...port }) => {
    const spec = podSpec({ cpu });
    spec.containers[0].ports = [{ containerPort: 80, ...port }];
    return spec;
  });

const sharedCase = fc.record({
  spec: neighbour,
  resident: neighbour,
  allocatable: fc.record({ cpu: fc.constantFrom("2", "3"), pods: fc.constantFrom("1", "2", "3") }),
});

const families: Record<string, Case[]> = {
  requests: await fc.sample(tightCase, { numRuns: 60 }),
  taints: await fc.sample(taintCase, { numRuns: 35 }),
  labels: await fc.sample(labelCase, { numRuns: 45 }),
  neighbours: await fc.sample(sharedCase, { numRuns: 20 }),
};

function objectsOf(name: string, { spec, labels, taints, allocatable, resident }: Case) {
  const offered = { pods: "1", ...allocatable };
  const node: any = {
    ...NODE,
    metadata: { name, labels: { ...labels, [HOSTNAME_LABEL]: name } },
    spec: { taints },
    status: {
      capacity: offered,
      allocatable: offered,
      conditions: [{ type: "Ready", status: "True" }],
    },
  };
  return {
    node,
    pod: pod(name, { ...spec, nodeSelector: { ...spec.nodeSelector, [HOSTNAME_LABEL]: name } }),
    residents: resident ? [pod(`${name}-resident`, { ...resident, nodeName: name })] : [],
  };
}

const cases = Object.entries(families).flatMap(([family, list]) =>
  list.map((made, index) => ({ family, ...objectsOf(`${family}-${index}`, made) })),
);

let cluster: TestCluster;
let stored: Map<string, Pod>;

beforeAll(async () => {
  cluster = await startTestCluster();
  const { client } = cluster;
  const createAll = (objects: any[]) =>
    pMap(objects, (made) => client.create(made), { concurrency: 8 });
  const runtimeClass = {
    apiVersion: "node.k8s.io/v1",
    kind: "RuntimeClass",
    metadata: { name: "sandbox" },
  };
  await client.create({ ...runtimeClass, handler: "sandbox", overhead: { podFixed: OVERHEAD } });
  await createAll(cases.map(({ node }) => node));
  await createAll(cases.flatMap(({ residents }) => residents));
  await vi.waitUntil(async () => (await client.list<Node>(NODE)).every(isNodeReady), PATIENCE);

  // Once the scheduler has used a node that came after the others, it has seen them all.
  const last = objectsOf("last", { spec: podSpec() });
  await createAll([last.node, last.pod]);
  const lastPod = () => client.get<Pod>({ ...POD, namespace: "default", name: "last" });
  await vi.waitUntil(async () => (await lastPod())?.spec.nodeName, PATIENCE);

  await createAll(cases.map((made) => made.pod));
  const allJudged = async () => {
    const pods = await client.list<Pod>(POD);
    stored = new Map(pods.map((found) => [found.metadata.name, found]));
    return pods.every((found) => found.spec.nodeName ?? conditionOf(found, "PodScheduled"));
  };
  await vi.waitUntil(allJudged, PATIENCE);
});

afterAll(() => cluster?.stop());

test.each(Object.keys(families))("agrees with the scheduler on %s", (family) => {
  const outcomes = cases
    .filter((made) => made.family === family)
    .map(({ node, pod: sent, residents }) => {
      const found = stored.get(sent.metadata.name)!;
      const room = roomOn(trackNode(node, false), [], residents.map(trackPod));
      const scheduled = found.spec.nodeName !== undefined;
      const context = JSON.stringify({ node, sent, verdict: conditionOf(found, "PodScheduled") });
      // As a template has it, and as the API server has filled it in.
      expect(room.fits(trackPod(sent).demand), context).toBe(scheduled);
      expect(room.fits(trackPod(found).demand), context).toBe(scheduled);
      return scheduled;
    });
  const share = outcomes.filter(Boolean).length / outcomes.length;
  expect(share).toBeGreaterThan(0.15);
  expect(share).toBeLessThan(0.85);
});
