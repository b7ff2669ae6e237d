import YAML from "yaml";
import { refOf, type KubeClient } from "../../../lib/kube/client";
import { waitUntil } from "../../../lib/kube/wait";
import { conditionOf } from "../../../lib/model/kube-object";
import { readSchema, SCHEMA_PINS } from "../../material";

const loaded = new Map<string, Promise<any[]>>();

/** The real CRDs in one folder of the schemas. */
export function realCrds(folder: string): Promise<any[]> {
  const load = async () =>
    Object.keys(SCHEMA_PINS)
      .filter((name) => name.startsWith(`${folder}/`))
      .map((name) => withoutProse(YAML.parse(readSchema(name))));
  if (!loaded.has(folder)) loaded.set(folder, load());
  return loaded.get(folder)!;
}

/** Descriptions are most of the bytes, and validate nothing. */
function withoutProse(crd: unknown): any {
  return JSON.parse(
    JSON.stringify(crd, (key, value) =>
      key === "description" && typeof value === "string" ? undefined : value,
    ),
  );
}

/** For kinds that Scalebed only reads or deletes, and whose real schema is not at hand. */
export function looseCrd(apiVersion: string, kind: string, scope = "Namespaced"): any {
  const [group, name] = apiVersion.split("/");
  const plural = `${kind.toLowerCase()}s`;
  const openAPIV3Schema = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope,
      names: { kind, plural },
      versions: [{ name, served: true, storage: true, schema: { openAPIV3Schema } }],
    },
  };
}

export async function installCrds(client: KubeClient, crds: any[]): Promise<void> {
  await Promise.all(
    crds.map(async (crd) => {
      if (!(await client.get(refOf(crd)))) await client.create(crd);
      const { group, names, versions } = crd.spec;
      const kind = { apiVersion: `${group}/${versions[0].name}`, kind: names.kind };
      const obstacle = async () => {
        const established = conditionOf((await client.get(refOf(crd)))!, "Established");
        return established?.status === "True" && (await client.resourceFor(kind))
          ? undefined
          : "not served";
      };
      await waitUntil(crd.metadata.name, obstacle, { timeoutMs: 120_000, intervalMs: 50 });
    }),
  );
}
