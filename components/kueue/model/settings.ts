import type { Fault } from "../../../lib/model/errors";
import { isRecord, valueAt } from "../../../lib/model/json";
import { KUEUE_VERSION } from "../../../lib/model/versions";
import { DEFAULT_FRAMEWORKS, withImplied, type Framework } from "./frameworks";

export const KUEUE_NAMESPACE = "kueue-system";
export const KUEUE_GROUP = "kueue.x-k8s.io";
export const KUEUE_API = `${KUEUE_GROUP}/v1beta2`;
export const KUEUE_DEPLOYMENT = "kueue-controller-manager";

/** A MultiKueueConfig takes no more. */
export const MAX_WORKERS = 20;

export const WIRINGS = ["full", "none"] as const;
export type Wiring = (typeof WIRINGS)[number];

export interface KueueArgs {
  /** One release. Default, and so far the only one: `"0.17.0"`. */
  version?: string;
  /** What Kueue queues, such as `["batch/job"]`. Default: Jobs, pods, Deployments and StatefulSets. */
  frameworks?: Framework[];
  /** The controller's image where pods execute, such as `"kueue:dev"`. Default: the release's. */
  image?: string;
  /** Merged over Kueue's Configuration, such as `{ featureGates: { MultiKueue: true } }`. Default: none. */
  config?: Record<string, unknown>;
}

export function frameworksOf({ frameworks = DEFAULT_FRAMEWORKS }: KueueArgs): Framework[] {
  return withImplied(frameworks);
}

export function imageOf({ image }: KueueArgs): string {
  return image ?? `registry.k8s.io/kueue/kueue:v${KUEUE_VERSION}`;
}

/** Keys of the Configuration that other objects depend on, each with what to do instead. */
const RESERVED_CONFIG: [string[], string][] = [
  [["integrations", "frameworks"], "Use frameworks, which also brings the CRDs and the rights."],
  [["namespace"], `Kueue is always in ${KUEUE_NAMESPACE}.`],
  [["internalCertManagement"], "Kueue always manages its own certificates."],
  [["webhook"], "Its port and certificates must match the Service."],
];

export function kueueFaults({ version, frameworks, config }: KueueArgs): Fault[] {
  const faults: Fault[] = [];
  if (version !== undefined && version !== KUEUE_VERSION) {
    faults.push({
      path: ["version"],
      message:
        `Scalebed has the manifests of Kueue ${KUEUE_VERSION} only, not of ${version}. Use ` +
        `${KUEUE_VERSION}, with image for your own build; or install another release with scalebed:charts.`,
    });
  }
  if (frameworks?.length === 0) {
    faults.push({
      path: ["frameworks"],
      message:
        "is empty, so Kueue would queue nothing. Name one, such as batch/job, or remove the key.",
    });
  }
  for (const [path, advice] of RESERVED_CONFIG) {
    if (!isRecord(config) || valueAt(config, ...path) === undefined) continue;
    faults.push({ path: ["config", ...path], message: `is set by Scalebed: remove it. ${advice}` });
  }
  return faults;
}
