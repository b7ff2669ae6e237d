// Whether a stack's clusters can be asked at all. The engine must not be the one to find out: its
// refresh drops the objects of a silent cluster on this machine from state.
import type { Drift } from "../../../components/core/model/health";
import { lifecycleOf, resourceType } from "../../../components/core/resources/lifecycle";
import { KubeClient } from "../../../lib/kube/client";
import { KubeError } from "../../../lib/kube/errors";
import { ScalebedError } from "../../../lib/model/errors";
import { PLATFORMS } from "../../../program/platforms";
import { describeUrn } from "../progress";
import { revealed, type StoredResource } from "../state";

export class UnreachableError extends ScalebedError {}

async function deathOf({ type, urn, outputs }: StoredResource): Promise<Drift[]> {
  const kind = Object.values(PLATFORMS)
    .flatMap(({ clusterResource }) => clusterResource ?? [])
    .find((each) => resourceType(each) === type);
  if (kind === undefined) return [];
  const { spec, result } = revealed(outputs) as { spec: object; result: object };
  const found = await lifecycleOf(kind).inspect?.(spec, result);
  if (!found?.replace) return [];
  const problem = `It is dead: ${found.description}`;
  return [{ object: describeUrn(urn), urn, change: "broken", fields: [], problem }];
}

export function providerOf(
  stored: StoredResource | undefined,
  resources: readonly StoredResource[],
): StoredResource | undefined {
  return resources.find(({ urn, id = "" }) => `${urn}::${id}` === stored?.provider);
}

export function clientOf(provider: StoredResource | undefined): KubeClient {
  return new KubeClient(String(revealed(provider?.inputs?.kubeconfig)));
}

/** The clusters that are known to be dead. With none, it throws unless every cluster answers. */
export async function findDeadClusters(resources: readonly StoredResource[]): Promise<Drift[]> {
  const dead = (await Promise.all(resources.map(deathOf))).flat();
  if (dead.length > 0) return dead;
  const providers = resources.filter(({ type }) => type === "pulumi:providers:kubernetes");
  for (const provider of providers) {
    try {
      await clientOf(provider).connection.text("GET", "/api");
    } catch (error) {
      if (!(error instanceof KubeError)) throw error;
      const advice = error.status === 401 ? " If its credentials changed, run up." : "";
      throw new UnreachableError(
        `The cluster cannot be reached, so nothing was compared or changed. ${error.message}${advice}`,
      );
    }
  }
  return [];
}
