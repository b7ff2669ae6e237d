import { addonLenses } from "../../program/needs";
import type { PoolArgs } from "../../components/core/model/cluster-profile";
import { POOL_LABEL, resolvePools, summarisePools } from "../../components/pools/model/pools";
import { analyse, ranked } from "../../diagnosis/model/analysis";
import { History } from "../../diagnosis/model/history";
import { DIAGNOSIS_FORMAT, type Diagnosis } from "../../diagnosis/model/report";

const START = Date.parse("2030-01-01T00:00:00Z");

export const second = (seconds: number) => START + seconds * 1000;
export const stamp = (seconds: number) => new Date(second(seconds)).toISOString();

export const condition = (type: string, status: string, message?: string, more: object = {}) => ({
  type,
  status,
  message,
  ...more,
});

export function object(kind: string, name: string, rest: any = {}): any {
  const namespace = kind === "Node" ? undefined : "e2e";
  const metadata = { name, namespace, uid: `${kind}/${name}`, creationTimestamp: stamp(0) };
  return { apiVersion: "v1", kind, ...rest, metadata: { ...metadata, ...rest.metadata } };
}

export function node(name: string, pool: string, ready = true): any {
  return object("Node", name, {
    metadata: { labels: { [POOL_LABEL]: pool } },
    status: {
      allocatable: { cpu: "8", pods: "110" },
      conditions: [condition("Ready", ready ? "True" : "False", "kubelet says so")],
    },
  });
}

/** A Deployment's pod that the scheduler has found no node for. */
export function pendingPod(deployment: string, index: number, limits = {}, spec = {}): any {
  const owner = { kind: "ReplicaSet", name: `${deployment}-abc`, controller: true };
  return object("Pod", `${deployment}-abc-${index}`, {
    metadata: { labels: { "pod-template-hash": "abc" }, ownerReferences: [owner] },
    spec: { containers: [{ name: "main", resources: { requests: limits } }], ...spec },
    status: {
      phase: "Pending",
      conditions: [condition("PodScheduled", "False", "0/2 nodes are available. preemption: no")],
    },
  });
}

export function running(pod: any, nodeName: string): any {
  const status = { phase: "Running", conditions: [condition("Ready", "True")] };
  return { ...pod, spec: { ...pod.spec, nodeName }, status };
}

export const LENSES = await addonLenses();

/** A history that a test tells, with times in seconds. */
export class Story {
  readonly history = new History(LENSES);
  private events = 0;

  constructor(private readonly pools: Record<string, PoolArgs> = {}) {}

  at(seconds: number, ...objects: any[]): this {
    for (const each of objects) this.history.witness(each, second(seconds));
    return this;
  }

  gone(seconds: number, ...objects: any[]): this {
    for (const each of objects) this.history.remove(each.metadata.uid, second(seconds));
    return this;
  }

  event(component: string, about: any, reason: string, message: string, more: object = {}): any {
    return object("Event", `event-${this.events++}`, {
      involvedObject: { kind: about.kind, ...about.metadata },
      source: { component },
      type: /Fail/.test(reason) ? "Warning" : "Normal",
      reason,
      message,
      ...more,
    });
  }

  until(seconds: number): Diagnosis {
    const span = { from: START, to: second(seconds) };
    const pools = summarisePools(resolvePools(this.pools));
    const { findings, ...timeline } = analyse(this.history, pools, span, LENSES);
    return {
      format: DIAGNOSIS_FORMAT,
      stack: "ci",
      setting: ["local"],
      recorded: true,
      ...span,
      findings: ranked(findings),
      clusters: [{ name: "cluster", ...timeline }],
      notCollected: [],
      files: [],
    };
  }
}
