// The Lease by which a `scalebed run` holds its stack against commands from other machines.
import type { KubeObject } from "../../../lib/model/kube-object";
import { hashedName } from "../../../lib/model/names";
import { describeOwner, Mark, ownerLabels, ownerOf, type Owner } from "./marks";

/** Every cluster has this namespace, and no stack deletes it. */
export const RUN_LEASES = {
  apiVersion: "coordination.k8s.io/v1",
  kind: "Lease",
  namespace: "default",
} as const;

const HOLDER = "scalebed.dev/holder";
const ABANDONED = "scalebed.dev/abandoned-origins";

/** The command that holds a lease. */
export interface Holder {
  id: string;
  /** Where it keeps the stack's state. */
  origin: string;
  /** Such as `run`. */
  action: string;
  host: string;
  /** Equal only for processes that can see each other's ids. */
  machine: string;
  pid: number;
  started: string;
}

/** What is known of a holder without its lease. With `ours`, this process works under its hold. */
export type Fate = "alive" | "dead" | "ours" | "unknown";

export interface RunLease extends KubeObject {
  spec: {
    holderIdentity?: string;
    leaseDurationSeconds?: number;
    /** Both times are by the API server's clock, so the holder's own does not matter. */
    acquireTime?: string;
    renewTime?: string;
  };
}

export function leaseName({ project, stack }: Owner): string {
  return hashedName(["scalebed-run", project, stack]);
}

/** A stack may also declare Leases of its own. */
export function isRunLease(lease: KubeObject): boolean {
  const owner = ownerOf(lease);
  return owner !== undefined && lease.metadata.name === leaseName(owner);
}

/** Undefined for a lease that stays only to remember abandoned origins. */
export function holderOf({ metadata, spec }: RunLease): Holder | undefined {
  const text = metadata.annotations?.[HOLDER];
  return spec.holderIdentity && text ? (JSON.parse(text) as Holder) : undefined;
}

/** The origins of earlier holders that died. */
export function predecessorsOf({ metadata }: RunLease): string[] {
  return JSON.parse(metadata.annotations?.[ABANDONED] ?? "[]") as string[];
}

/** @param now The API server's time. */
export function isRenewed({ spec }: RunLease, now: number): boolean {
  const { holderIdentity, renewTime = "", leaseDurationSeconds = 0 } = spec;
  return !!holderIdentity && now <= Date.parse(renewTime) + leaseDurationSeconds * 1000;
}

/** The origins that are dead, given whether the lease's holder is. */
export function deadOrigins(lease: RunLease, holderIsDead: boolean): string[] {
  const origin = holderOf(lease)?.origin;
  const others = predecessorsOf(lease).filter((each) => each !== origin);
  return origin !== undefined && holderIsDead ? [...others, origin] : others;
}

/** The API server insists on six decimal places. */
export function microTime(time: number): string {
  return new Date(time).toISOString().replace("Z", "000Z");
}

export interface LeaseContent {
  abandoned: readonly string[];
  held?: { holder: Holder; seconds: number; since: number; renewed: number };
}

/** With `resourceVersion`, the API server accepts it only in place of that very version. */
export function runLease(
  owner: Owner,
  { abandoned, held }: LeaseContent,
  resourceVersion?: string,
): RunLease {
  const { apiVersion, kind, namespace } = RUN_LEASES;
  return {
    apiVersion,
    kind,
    metadata: {
      name: leaseName(owner),
      namespace,
      resourceVersion,
      labels: ownerLabels(owner),
      annotations: {
        [Mark.owner]: describeOwner(owner),
        [ABANDONED]: JSON.stringify(abandoned),
        ...(held && { [HOLDER]: JSON.stringify(held.holder) }),
      },
    },
    spec: held
      ? {
          holderIdentity: held.holder.id,
          leaseDurationSeconds: held.seconds,
          acquireTime: microTime(held.since),
          renewTime: microTime(held.renewed),
        }
      : {},
  };
}
