// The parts of a Deployment's pod that a process takes over.
import type { Manifest } from "../../../lib/model/kube-object";

interface KeyRef {
  name: string;
  key: string;
  optional?: boolean;
}

export interface FieldSource {
  fieldRef?: { fieldPath: string };
  resourceFieldRef?: { resource: string; divisor?: string };
}

export interface Variable {
  name: string;
  value?: string;
  valueFrom?: FieldSource & { configMapKeyRef?: KeyRef; secretKeyRef?: KeyRef };
}

export interface DataRef {
  name?: string;
  secretName?: string;
  optional?: boolean;
  items?: { key: string; path: string }[];
}

export interface Projection {
  configMap?: DataRef;
  secret?: DataRef;
  downwardAPI?: { items?: (FieldSource & { path: string })[] };
  serviceAccountToken?: { path: string };
}

export interface PodContainer {
  name: string;
  command?: string[];
  args?: string[];
  env?: Variable[];
  envFrom?: { prefix?: string; configMapRef?: DataRef; secretRef?: DataRef }[];
  ports?: { name?: string; containerPort: number }[];
  resources?: Record<string, Record<string, string> | undefined>;
  volumeMounts?: { name: string; mountPath: string; subPath?: string }[];
}

export interface PodTemplate {
  metadata?: { labels?: Record<string, string>; annotations?: Record<string, string> };
  spec: {
    serviceAccountName?: string;
    containers: PodContainer[];
    volumes?: (Projection & { name: string; projected?: { sources?: Projection[] } })[];
  };
}

export function templateOf(deployment: Manifest): PodTemplate {
  return (deployment.spec as { template: PodTemplate }).template;
}

export function containerOf({ spec }: PodTemplate, name?: string): PodContainer | undefined {
  return spec.containers.find((container) => container.name === (name ?? container.name));
}

/** The number of a port that is given by its number, or by its name in the container. */
export function portNumber(
  { ports = [] }: Pick<PodContainer, "ports">,
  port: string | number,
): number | undefined {
  if (/^[1-9]\d{0,4}$/.test(String(port))) return Number(port);
  return ports.find(({ name }) => name === port)?.containerPort;
}
