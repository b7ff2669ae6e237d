import { mkdir, writeFile } from "node:fs/promises";
import http from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import YAML from "yaml";
import type { Manifest } from "../../lib/model/kube-object";

export const RBAC = "rbac.authorization.k8s.io";

/** Writes a chart of version 1.0.0. Objects become one template, and `files` are written as they are. */
export async function writeChart(
  folder: string,
  objects: object[],
  files: Record<string, string> = {},
): Promise<string> {
  const all = {
    "Chart.yaml": `apiVersion: v2\nname: ${path.basename(folder)}\nversion: 1.0.0\n`,
    "templates/objects.yaml": objects
      .map((each) => YAML.stringify(each, { lineWidth: 0 }))
      .join("---\n"),
    ...files,
  };
  for (const [file, content] of Object.entries(all)) {
    await mkdir(path.dirname(path.join(folder, file)), { recursive: true });
    await writeFile(path.join(folder, file), content);
  }
  return folder;
}

export function object(
  apiVersion: string,
  kind: string,
  name: string,
  { metadata, ...rest }: any = {},
): Manifest {
  return { apiVersion, kind, metadata: { name, ...metadata }, ...rest };
}

export const configMap = (name: string, rest?: object) => object("v1", "ConfigMap", name, rest);
export const clusterRole = (name: string, rest?: object) =>
  object(`${RBAC}/v1`, "ClusterRole", name, rest);

export function binding(
  kind: string,
  name: string,
  role: string,
  account = "app",
  namespace = "{{ .Release.Namespace }}",
) {
  return object(`${RBAC}/v1`, kind, name, {
    roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: role },
    subjects: [{ kind: "ServiceAccount", name: account, namespace }],
  });
}

export function deployment(name: string, pod: object = {}, metadata: object = {}) {
  const labels = { app: name };
  const spec = { containers: [{ name: "main", image: "app" }], ...pod };
  return object("apps/v1", "Deployment", name, {
    metadata,
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  });
}

export function job(name: string, metadata: object = {}, pod: object = {}) {
  const spec = { restartPolicy: "Never", containers: [{ name: "main", image: "task" }], ...pod };
  return object("batch/v1", "Job", name, {
    metadata,
    spec: { ttlSecondsAfterFinished: 0, template: { spec } },
  });
}

export function hook(events: string, weight = 0) {
  return { annotations: { "helm.sh/hook": events, "helm.sh/hook-weight": String(weight) } };
}

export function crd(kind: string, scope = "Namespaced", group = "example.com") {
  const plural = `${kind.toLowerCase()}s`;
  const schema = {
    openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true },
  };
  return object("apiextensions.k8s.io/v1", "CustomResourceDefinition", `${plural}.${group}`, {
    spec: {
      group,
      scope,
      names: { kind, plural },
      versions: [{ name: "v1", served: true, storage: true, schema }],
    },
  });
}

export interface TestServer {
  /** `127.0.0.1:PORT` */
  host: string;
  requests: http.IncomingMessage[];
  close(): void;
}

export async function serve(handler: http.RequestListener): Promise<TestServer> {
  const requests: http.IncomingMessage[] = [];
  const server = http.createServer((request, response) => {
    requests.push(request);
    handler(request, response);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address() as AddressInfo;
  return { host: `127.0.0.1:${port}`, requests, close: () => server.close().closeAllConnections() };
}

/** The message of the error that the work must end in. */
export async function failureOf(work: Promise<unknown>): Promise<string> {
  return work.then(
    () => Promise.reject(new Error("It did not fail.")),
    (error: Error) => error.message,
  );
}
