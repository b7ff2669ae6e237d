import { ScalebedError } from "../model/errors";
import { groupKind, type ServedKind } from "../model/kinds";
import type { KubeClient } from "./client";

interface Discovery {
  items?: {
    metadata: { name?: string };
    versions?: {
      version: string;
      freshness?: string;
      resources?: { responseKind?: { kind?: string }; scope: string; verbs?: string[] }[];
    }[];
  }[];
}

interface Discovered {
  served: ServedKind;
  canDelete: boolean;
}

const accept = ["v2", "v2beta1"]
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`)
  .join(",");

/** It takes two requests, and a dead APIService fails neither. A group's preferred version comes first. */
async function discover({ connection }: KubeClient): Promise<Discovered[]> {
  const read = async (path: string): Promise<Discovered[]> => {
    const { items } = await connection.json<Discovery>("GET", path, { headers: { accept } });
    if (!items) throw new ScalebedError("Scalebed needs a cluster with Kubernetes 1.27 or later.");
    return items.flatMap(({ metadata, versions = [] }) =>
      versions.flatMap(({ version, freshness, resources = [] }) => {
        const apiVersion = metadata.name ? `${metadata.name}/${version}` : version;
        return resources.flatMap(({ responseKind, scope, verbs = [] }) => {
          if (!responseKind?.kind) return [];
          const served = {
            apiVersion,
            kind: responseKind.kind,
            namespaced: scope === "Namespaced",
          };
          return { served, canDelete: verbs.includes("delete") && freshness !== "Stale" };
        });
      }),
    );
  };
  return (await Promise.all([read("/api"), read("/apis")])).flat();
}

/** Every kind that the cluster serves, in each of its versions. */
export async function servedKinds(client: KubeClient): Promise<ServedKind[]> {
  return (await discover(client)).map(({ served }) => served);
}

/** The kinds whose objects can be deleted now, each in one version. */
export async function deletableKinds(client: KubeClient): Promise<ServedKind[]> {
  const kinds = (await discover(client)).flatMap(({ served, canDelete }) =>
    canDelete ? served : [],
  );
  return [...Map.groupBy(kinds, groupKind).values()].flatMap((versions) => versions.slice(0, 1));
}
