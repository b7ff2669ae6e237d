import { Daemons } from "../../lib/host/daemons";
import { EMULATOR_DAEMON } from "../../components/pools/host/config";
import { readRecord } from "../../lib/host/files";
import type { ProcessIdentity } from "../../lib/host/process-identity";
import { run } from "../../lib/host/run";
import { nodesOf } from "../../test/support/workloads";
import type { Scenario } from "../harness";
import { secondsToRun, withPools } from "../pool-cluster";

const NODES = Number(process.env.SCALEBED_BENCH_NODES ?? 500);
const PODS_PER_NODE = 10;
const size = { cpu: String(PODS_PER_NODE) };

async function emulatorMiB(folder: string): Promise<number> {
  const daemon = await readRecord<ProcessIdentity>(new Daemons(folder).recordFile(EMULATOR_DAEMON));
  return Number(await run("ps", ["-o", "rss=", "-p", String(daemon!.pid)])) / 1024;
}

// The pool has room to overshoot, so that a fast result cannot come from ordering too many nodes.
const fromZero = (nodes: number) =>
  withPools({ cpu: { max: nodes * 2, size } }, async (cluster) => {
    const time = await secondsToRun(cluster, "cpu", nodes * PODS_PER_NODE);
    const memory = await emulatorMiB(cluster.folder);
    const made = (await nodesOf(cluster.client, "cpu")).length;
    if (made !== nodes)
      throw new Error(`The pool grew to ${made} nodes, where ${nodes} hold the pods.`);
    return { time, memory };
  });

const onExisting = (nodes: number) =>
  withPools({ cpu: { min: nodes, max: nodes, size } }, (cluster) =>
    secondsToRun(cluster, "cpu", nodes * PODS_PER_NODE),
  );

export const scenario: Scenario = {
  async round() {
    const existing = await onExisting(NODES);
    const full = await fromZero(NODES);
    const tenth = await fromZero(Math.ceil(NODES / 10));
    const what = `A pool from 0 to ${NODES} nodes for ${NODES * PODS_PER_NODE} pods`;
    const smaller = (value: number) => ({ what: "a tenth of that size", value });
    return [
      {
        what,
        value: full.time,
        unit: "s",
        baseline: { what: "on nodes that exist", value: existing },
        limit: 1.5,
      },
      {
        what: `${what}: growth of time`,
        value: full.time,
        unit: "s",
        baseline: smaller(tenth.time),
        limit: 10,
      },
      {
        what: `${what}: the emulator's memory`,
        value: full.memory,
        unit: "MiB",
        baseline: smaller(tenth.memory),
        limit: 10,
      },
    ];
  },
};
