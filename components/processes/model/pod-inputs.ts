// What a kubelet would give a container: its variables and the files of its volumes.
import path from "node:path";
import { ScalebedError } from "../../../lib/model/errors";
import { valueAt } from "../../../lib/model/json";
import { parseMilli } from "../../../lib/model/quantity";
import type {
  DataRef,
  FieldSource,
  PodContainer,
  PodTemplate,
  Projection,
  Variable,
} from "./pod-template";

export const ACCOUNT_MOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

/** What a container with no limit is told that its node has. */
const NODE_AMOUNTS: Record<string, string> = {
  cpu: "8",
  memory: "32Gi",
  "ephemeral-storage": "1Ti",
};

export type SourceKind = "ConfigMap" | "Secret";

/** Each key's bytes, in base64. */
export type Data = Record<string, string>;

export interface PodSetting {
  template: PodTemplate;
  container: PodContainer;
  /** The pod's own name, UID and namespace. */
  identity: { name: string; uid: string; namespace: string };
  /** By `Kind/name`. One that does not exist is left out. */
  sources: Record<string, Data>;
  account: { token: string; authority: string };
}

const base64 = (text: string): string => Buffer.from(text).toString("base64");
const decoded = (bytes: string): string => Buffer.from(bytes, "base64").toString();

function mountsOf(
  { spec }: PodTemplate,
  { volumeMounts = [] }: PodContainer,
  replaced: readonly string[],
): { mountPath: string; subPath?: string; projections: Projection[] }[] {
  return volumeMounts.flatMap((mount) => {
    const volume = spec.volumes?.find(({ name }) => name === mount.name);
    // This machine has a /tmp of its own, and paths there must keep their meaning.
    if (!volume || [...replaced, "/tmp"].includes(mount.mountPath)) return [];
    return { ...mount, projections: volume.projected?.sources ?? [volume] };
  });
}

/** The ConfigMaps and Secrets that the container reads. */
export function podSources(
  template: PodTemplate,
  container: PodContainer,
  replacedMounts: readonly string[],
): { kind: SourceKind; name: string }[] {
  const { env = [], envFrom = [] } = container;
  const pairs = [
    ...env.map(({ valueFrom }) => [valueFrom?.configMapKeyRef, valueFrom?.secretKeyRef]),
    ...envFrom.map(({ configMapRef, secretRef }) => [configMapRef, secretRef]),
    ...mountsOf(template, container, replacedMounts)
      .flatMap(({ projections }) => projections)
      .map(({ configMap, secret }) => [configMap, secret]),
  ];
  return pairs.flatMap(([configMap, secret]: (DataRef | undefined)[]) => [
    ...(configMap ? [{ kind: "ConfigMap" as const, name: nameOf(configMap) }] : []),
    ...(secret ? [{ kind: "Secret" as const, name: nameOf(secret) }] : []),
  ]);
}

const nameOf = ({ name, secretName }: DataRef): string => name ?? secretName ?? "";

/** The keys that the reference asks for, under the paths that it gives them. */
function dataOf({ sources, identity }: PodSetting, kind: SourceKind, ref?: DataRef): Data {
  if (!ref) return {};
  const where = `${kind} ${identity.namespace}/${nameOf(ref)}`;
  const data = sources[`${kind}/${nameOf(ref)}`];
  if (!data && !ref.optional)
    throw new ScalebedError(`Its pod needs the ${where}, which does not exist.`);
  if (!ref.items) return data ?? {};
  const found = ref.items.flatMap(({ key, path: file }) => {
    const bytes = data?.[key];
    if (bytes !== undefined) return [[file, bytes] as const];
    if (ref.optional) return [];
    throw new ScalebedError(`Its pod needs the key ${key}, which the ${where} does not have.`);
  });
  return Object.fromEntries(found);
}

function fieldOf({ template, identity }: PodSetting, fieldPath: string): string {
  const [, map, key] = /^metadata\.(labels|annotations)(?:\['(.*)'\])?$/.exec(fieldPath) ?? [];
  if (map !== undefined) {
    const entries = template.metadata?.[map as "labels" | "annotations"] ?? {};
    if (key !== undefined) return entries[key] ?? "";
    return Object.entries(entries)
      .map(([name, value]) => `${name}=${JSON.stringify(value)}`)
      .join("\n");
  }
  // The pod's and the node's addresses. A process that listens there stays on loopback.
  if (fieldPath.startsWith("status.")) return "127.0.0.1";
  const spec = {
    serviceAccountName: template.spec.serviceAccountName ?? "default",
    nodeName: "localhost",
  };
  return String(valueAt({ metadata: identity, spec }, ...fieldPath.split(".")));
}

function downwardValue(pod: PodSetting, { fieldRef, resourceFieldRef }: FieldSource): string {
  if (!resourceFieldRef) return fieldOf(pod, fieldRef?.fieldPath ?? "");
  const [bound = "", name = ""] = resourceFieldRef.resource.split(".");
  const amount =
    pod.container.resources?.[bound]?.[name] ??
    (bound === "limits" ? NODE_AMOUNTS[name] : undefined);
  // The API server writes a divisor that was left out as 0.
  const divisor = parseMilli(resourceFieldRef.divisor ?? 0) || 1000;
  return String(Math.ceil((parseMilli(amount ?? 0) ?? 0) / divisor));
}

/** Replaces `$(NAME)` as Kubernetes does. `$$` is a plain `$`, and an unknown name stays. */
export function withVariables(text: string, variables: Record<string, string>): string {
  return text.replace(/\$\$|\$\(([^)]*)\)/g, (whole, name?: string) => {
    if (name === undefined) return "$";
    return Object.hasOwn(variables, name) ? (variables[name] ?? "") : whole;
  });
}

function valueOf(
  pod: PodSetting,
  { value = "", valueFrom }: Variable,
  earlier: Record<string, string>,
): string | undefined {
  if (!valueFrom) return withVariables(value, earlier);
  const ref = valueFrom.configMapKeyRef ?? valueFrom.secretKeyRef;
  if (!ref) return downwardValue(pod, valueFrom);
  const kind = valueFrom.secretKeyRef ? "Secret" : "ConfigMap";
  const { value: bytes } = dataOf(pod, kind, { ...ref, items: [{ key: ref.key, path: "value" }] });
  return bytes === undefined ? undefined : decoded(bytes);
}

export function variablesOf(pod: PodSetting): Record<string, string> {
  const variables: Record<string, string> = {};
  for (const { prefix = "", configMapRef, secretRef } of pod.container.envFrom ?? []) {
    const data = { ...dataOf(pod, "ConfigMap", configMapRef), ...dataOf(pod, "Secret", secretRef) };
    for (const [key, bytes] of Object.entries(data)) variables[prefix + key] = decoded(bytes);
  }
  for (const variable of pod.container.env ?? []) {
    const value = valueOf(pod, variable, variables);
    if (value !== undefined) variables[variable.name] = value;
  }
  return variables;
}

function filesOf(pod: PodSetting, projection: Projection): [file: string, bytes: string][] {
  const { configMap, secret, downwardAPI, serviceAccountToken: token } = projection;
  return Object.entries({
    ...dataOf(pod, "ConfigMap", configMap),
    ...dataOf(pod, "Secret", secret),
    ...Object.fromEntries(
      (downwardAPI?.items ?? []).map((item) => [item.path, base64(downwardValue(pod, item))]),
    ),
    ...(token && { [token.path]: base64(pod.account.token) }),
  });
}

export interface Volumes {
  /** The mount paths that the process gets folders or files for. */
  paths: string[];
  /** The mount paths that are folders, even if they hold nothing. */
  folders: string[];
  /** By their paths in the pod. */
  files: Data;
}

export function volumesOf(pod: PodSetting, replacedMounts: readonly string[]): Volumes {
  const mounts = mountsOf(pod.template, pod.container, replacedMounts);
  const files: Data = {
    [`${ACCOUNT_MOUNT}/token`]: base64(pod.account.token),
    [`${ACCOUNT_MOUNT}/ca.crt`]: base64(pod.account.authority),
    [`${ACCOUNT_MOUNT}/namespace`]: base64(pod.identity.namespace),
  };
  for (const { mountPath, subPath = "", projections } of mounts) {
    for (const [file, bytes] of projections.flatMap((each) => filesOf(pod, each))) {
      const within = path.posix.relative(subPath, file);
      if (within.split("/")[0] !== "..") files[path.posix.resolve("/", mountPath, within)] = bytes;
    }
  }
  const paths = [
    ACCOUNT_MOUNT,
    ...mounts.map(({ mountPath }) => path.posix.resolve("/", mountPath)),
  ];
  return { paths, folders: paths.filter((each) => !(each in files)), files };
}
