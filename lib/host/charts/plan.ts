import { KubeClient } from "../../kube/client";
import { servedKinds } from "../../kube/discovery";
import { foreignObjects } from "../../kube/ownership";
import {
  describeRelease,
  listReleases,
  type Release,
  type Releases,
} from "../../model/charts/args";
import { arrange, prepare } from "../../model/charts/arrange";
import {
  clashFaults,
  crdRemedy,
  faultOf,
  roleClashFaults,
  sharedObjectFaults,
  type Claim,
} from "../../model/charts/claims";
import { namespaceObjects, namespacesOf } from "../../model/charts/namespaces";
import type { ChartsPlan } from "../../model/charts/plan";
import { releaseFaults } from "../../model/charts/rules";
import { claimantOf } from "../../model/claimant";
import type { ClusterProfile } from "../../model/cluster-profile";
import { refuseFaults, type Fault } from "../../model/errors";
import { BUILT_IN_KINDS, isNamespace, kindsDefinedBy, type ServedKind } from "../../model/kinds";
import { describeObject, type Manifest } from "../../model/kube-object";
import type { Owner } from "../../model/marks";
import { isSystemNamespace } from "../../model/namespace";
import { loadReleases } from "./load";

export interface PlanContext {
  profile: ClusterProfile;
  owner: Owner;
  /** Namespaces that something else in the stack creates. */
  provided: readonly string[];
  /** Kinds that something else in the stack adds first. */
  kinds: readonly ServedKind[];
  namespaceOf: (release: Release) => string;
  /** Set for a tenant's charts, whose own namespaces are the provided ones. */
  tenant?: { pullRequest: boolean; declaredRoles: readonly string[] };
}

async function ownershipFaults(
  client: KubeClient,
  { release, objects }: Claim,
  owner: Owner,
): Promise<Fault[]> {
  const taken = await foreignObjects(
    client,
    objects.filter((object) => !isNamespace(object)),
    owner,
  );
  return [...Map.groupBy(taken, ([, live]) => claimantOf(live))].map(([claimant, entries]) => {
    const theirs = entries.map(([object]) => object);
    const found = `The cluster already has ${theirs.map(describeObject).join(", ")}, from ${claimant}.`;
    return faultOf(
      release,
      `${found} Use other names, or have the owner remove them.${crdRemedy(theirs)}`,
    );
  });
}

/** The namespaces that nobody else provides. One that exists and is not ours is used as it is. */
async function planNamespaces(
  objects: readonly Manifest[],
  { profile, owner, provided, tenant }: PlanContext,
  client: KubeClient | undefined,
): Promise<Pick<ChartsPlan, "namespaces" | "warnings">> {
  const written = objects.filter(isNamespace);
  const implied = tenant
    ? []
    : namespacesOf(objects).filter((name) => !isSystemNamespace(name, profile.openShift));
  const names = [...new Set([...namespacesOf(written), ...implied])];
  const wanted = namespaceObjects(
    names.filter((name) => !provided.includes(name) && !isSystemNamespace(name)),
    written,
  );
  const taken = client && (await foreignObjects(client, wanted, owner));
  const namespaces = wanted.filter((namespace) => !taken?.has(namespace));
  const warnings = namespacesOf(written)
    .filter((name) => !namespacesOf(namespaces).includes(name))
    .map(
      (name) =>
        `Left out the manifest of Namespace ${name}: something else creates that namespace.`,
    );
  return { namespaces, warnings };
}

/** Fetches, renders and checks releases. It changes nothing. Faults' paths start at a section. */
export async function planReleases(releases: Releases, context: PlanContext): Promise<ChartsPlan> {
  refuseFaults(releaseFaults(releases));
  const all = listReleases(releases);
  if (all.length === 0) return { releases: [], namespaces: [], kinds: [], warnings: [] };
  const { profile, owner, provided, namespaceOf, tenant } = context;
  const { kubernetesVersion, standingKubeconfig } = profile;
  const client = standingKubeconfig === undefined ? undefined : new KubeClient(standingKubeconfig);
  const served = [
    ...BUILT_IN_KINDS,
    ...context.kinds,
    ...(client ? await servedKinds(client) : []),
  ];
  const loaded = await loadReleases(all, { kubernetesVersion, kinds: served, namespaceOf });
  const defined = kindsDefinedBy(loaded.flatMap(({ objects }) => objects));
  const kinds = [...served, ...defined];
  const prepared = prepare(loaded, { profile, kinds, forTenant: tenant !== undefined });

  refuseFaults([
    ...clashFaults(prepared),
    ...prepared.flatMap((claim) => roleClashFaults(claim, tenant?.declaredRoles ?? [])),
    ...(client && tenant?.pullRequest
      ? prepared.flatMap((claim) => sharedObjectFaults(claim, provided, served))
      : []),
  ]);
  if (client)
    refuseFaults(
      (await Promise.all(prepared.map((claim) => ownershipFaults(client, claim, owner)))).flat(),
    );

  const { namespaces, warnings } = await planNamespaces(
    prepared.flatMap(({ objects }) => objects),
    context,
    client,
  );
  return {
    releases: prepared.map((one) => arrange(one, kinds)),
    namespaces,
    kinds: defined,
    warnings: [
      ...prepared.flatMap((one) =>
        one.warnings.map((warning) => `${describeRelease(one.release)}: ${warning}`),
      ),
      ...warnings,
    ],
  };
}
