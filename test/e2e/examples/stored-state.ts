// A stack as a release left it, with all that belongs to one machine or one cluster taken out.
import { readdir, readFile } from "node:fs/promises";
import path from "node:path";
import { Daemons } from "../../../lib/host/daemons";
import { writePrivateFile, writeRecord } from "../../../lib/host/files";
import { cacheFolder, packageRoot } from "../../../lib/host/folders";
import { refOf } from "../../../lib/kube/client";
import { fieldManagerOf } from "../../../components/core/model/fields";
import { revealed } from "../../../cli/operations/state";
import type { Azure } from "../../rig/azure";
import { managedCluster } from "../../rig/azure/aks";
import type { TestCluster } from "../../support/control-plane";
import type { Project } from "../../support/project";
import { namespace } from "../../support/shared-cluster";

/** Where a stack is recorded or restored. */
export interface Site {
  project: Project;
  plane: TestCluster;
  azure?: Azure;
}

const REDACTED = Buffer.from("redacted").toString("base64");
/** A token or a PEM block, plain or in base64. */
export const CREDENTIAL = /eyJ[\w-]{20}|ZXlK\w{20}|-----BEGIN|LS0tLS1CRUdJT/;
const PROCESS_RECORD = /^(.*)\/processes\/([^/]+)\.json$/;
const LEFT_OUT = new Set(["sourcePosition", "stackTrace", "managedFields"]);
const ANY_OBJECT = { type: "object", "x-kubernetes-preserve-unknown-fields": true };

/** Maps every value, from the leaves up, and those inside Pulumi's secrets too. */
function mapped(value: any, change: (value: any, key: string) => unknown): any {
  return JSON.parse(JSON.stringify(value), (key, inner) =>
    key === "plaintext" ? JSON.stringify(mapped(JSON.parse(inner), change)) : change(inner, key),
  );
}

function replaced(value: unknown, pairs: readonly (readonly [string, string])[]): any {
  return mapped(value, (inner) =>
    typeof inner === "string"
      ? pairs.reduce((text, [from, to]) => text.replaceAll(from, () => to), inner)
      : inner,
  );
}

async function placeholders({ project, plane }: Site): Promise<[string, string][]> {
  const system = await plane.client.get(refOf(namespace("kube-system")));
  return [
    ["{{project}}", project.root],
    ["{{package}}", packageRoot()],
    ["{{cache}}", cacheFolder()],
    ["{{server}}", plane.client.connection.server],
    ["{{identity}}", system!.metadata.uid!],
  ];
}

function withoutBulkOrSecrets(value: any, key: string): unknown {
  if (LEFT_OUT.has(key)) return undefined;
  if (key === "openAPIV3Schema") return ANY_OBJECT;
  if (typeof value !== "string") return value;
  if (value.includes("current-context")) return "{{kubeconfig}}";
  return CREDENTIAL.test(value) ? REDACTED : value;
}

/** The stack's files in the home folder. Only its own record keeps its content. */
async function filesOf(folder: string): Promise<Record<string, string>> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  const files = entries
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => path.relative(folder, path.join(parentPath, name)))
    .filter((file) => file.startsWith("clusters/") && !/\/(etcd|logs)\//.test(file));
  return {
    "stack.json": await readFile(path.join(folder, "stack.json"), "utf8"),
    ...Object.fromEntries(files.sort().map((file) => [file, ""])),
  };
}

/** A stack that is up, as JSON lines: first its files and its cloud, then each resource. */
export async function record(site: Site, stack: string, sourceFile: string): Promise<string> {
  const { project, azure } = site;
  const exported = await project.pulumi(stack, ["stack", "export", "--show-secrets"]);
  const { version, deployment } = JSON.parse(exported.stdout);
  const head = {
    version,
    deployment: { ...deployment, resources: undefined },
    source: { [sourceFile]: await readFile(path.join(project.root, sourceFile), "utf8") },
    files: await filesOf(path.join(project.home, "stacks", stack)),
    cloud: azure?.cloud.all(),
  };
  const pairs = (await placeholders(site)).map(([name, value]) => [value, name] as const);
  const lines = replaced(mapped([head, ...deployment.resources], withoutBulkOrSecrets), pairs);
  return lines.map((line: unknown) => `${JSON.stringify(line)}\n`).join("");
}

/** Makes the stored objects anew, and returns the resources with the new objects' ids. */
async function withObjectsRestored({ client }: TestCluster, resources: any[]): Promise<any[]> {
  const ids: [string, string][] = [];
  for (const { type, inputs, outputs } of resources) {
    if (!type.startsWith("kubernetes:")) continue;
    const body = replaced(revealed(inputs), ids);
    const made = await client.connection.json<any>("PATCH", await client.pathOf(refOf(body)), {
      body,
      headers: { "content-type": "application/apply-patch+yaml" },
      query: { fieldManager: fieldManagerOf(body) },
    });
    ids.push([(revealed(outputs) as any).metadata.uid, made.metadata.uid]);
  }
  return replaced(resources, ids);
}

/** Each recorded process becomes one that sleeps, since the site's control plane does the work. */
async function restoreFiles(
  folder: string,
  files: Record<string, string>,
  kubeconfig: string,
): Promise<void> {
  for (const [file, content] of Object.entries(files)) {
    const [, cluster, name] = PROCESS_RECORD.exec(path.join(folder, file)) ?? [];
    if (cluster) await new Daemons(cluster).start({ name, program: "sleep", args: ["3600"] });
    else
      await writePrivateFile(
        path.join(folder, file),
        file.endsWith("/kubeconfig") ? kubeconfig : content,
      );
  }
}

/** Puts a recorded stack on the site, and returns its resources. */
export async function restore(site: Site, stack: string, recorded: string): Promise<any[]> {
  const { project, plane, azure } = site;
  const lines = recorded.trim().split("\n");
  const [{ version, deployment, source, files, cloud = [] }, ...stored] = replaced(
    lines.map((line) => JSON.parse(line)),
    [...(await placeholders(site)), ["{{kubeconfig}}", plane.kubeconfig]],
  );
  for (const [file, text] of Object.entries<string>(source)) await project.write(file, text);
  await restoreFiles(path.join(project.home, "stacks", stack), files, plane.kubeconfig);
  for (const resource of cloud) {
    const isCluster = /\/managedClusters\/[^/]+$/.test(resource.id);
    azure?.cloud.add(resource.id, resource, isCluster ? managedCluster : undefined);
  }
  const resources = await withObjectsRestored(plane, stored);
  await writeRecord(path.join(project.home, "state/.pulumi/stacks/scalebed", `${stack}.json`), {
    version,
    checkpoint: { stack: `organization/scalebed/${stack}`, latest: { ...deployment, resources } },
  });
  await writePrivateFile(path.join(project.home, "state/.pulumi/meta.yaml"), "version: 1\n");
  return resources;
}
