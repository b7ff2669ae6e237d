import { createHash } from "node:crypto";
import type { ClusterProfile } from "../cluster-profile";
import { milliseconds } from "../duration";
import { errorUnder } from "../errors";
import { withWebhookAnnotations } from "../keda/manifests";
import { inNamespace, isNamespace, type ServedKind } from "../kinds";
import type { Manifest } from "../kube-object";
import { fitRestrictedScc } from "../openshift/restricted-scc";
import { rbacRewriter } from "../rbac/unique";
import { adaptObjects, type Adapted } from "./adapt";
import { DEFAULT_TIMEOUT, type Release } from "./args";
import { generatedValues, replaceGenerated } from "./generated";
import { stagesOf } from "./hooks";
import type { PlannedRelease } from "./plan";
import { waitForTask, waitsOf } from "./waits";

export interface Rendering {
  objects: Manifest[];
  /** Set when a second rendering came out differently: its objects, and a digest of what both came from. */
  again?: { objects: Manifest[]; inputs: string };
}

export interface LoadedRelease extends Rendering {
  release: Release;
  namespace: string;
}

export type Prepared = LoadedRelease & Adapted;

/** Runs a step, and moves the faults that it finds to the release's place. */
function within<T>({ section, name }: Release, step: () => T): T {
  try {
    return step();
  } catch (error) {
    throw errorUnder([section, name], error);
  }
}

export interface Destination {
  profile: ClusterProfile;
  kinds: readonly ServedKind[];
  forTenant: boolean;
}

/** A chart that grants its pods a constraint of their own knows what OpenShift will admit. */
function fitOpenShift(objects: Manifest[]): Manifest[] {
  const grantsOne = /securitycontextconstraints|system:openshift:scc:/i.test(
    JSON.stringify(objects),
  );
  return grantsOne ? objects : fitRestrictedScc(objects);
}

/** Both renderings of each release, as they will be applied. A tenant's charts in one namespace share roles. */
export function prepare(
  loaded: readonly LoadedRelease[],
  { profile, kinds, forTenant }: Destination,
): Prepared[] {
  const { podsExecute } = profile.capabilities;
  return loaded.map(({ release, namespace, objects, again }) => {
    const neighbours = loaded.flatMap((other) =>
      other.namespace === namespace ? other.objects : [],
    );
    const adapt = (rendered: Manifest[]): Adapted => {
      const unique = forTenant ? rendered.map(rbacRewriter(neighbours, namespace)) : rendered;
      const placed = withWebhookAnnotations(inNamespace(unique, namespace, kinds), profile);
      const adapted = adaptObjects(placed, { podsExecute, skipCrds: release.args.skipCrds });
      return forTenant && profile.openShift
        ? { ...adapted, objects: fitOpenShift(adapted.objects) }
        : adapted;
    };
    return within(release, () => ({
      release,
      namespace,
      ...adapt(objects),
      again: again && { ...again, objects: adapt(again.objects).objects },
    }));
  });
}

/** The release in stages, each with what to wait for. */
export function arrange(
  { release, namespace, objects, again }: Prepared,
  kinds: readonly ServedKind[],
): PlannedRelease {
  const { section, name, args } = release;
  const own = objects.filter((object) => !isNamespace(object));
  const generated = again ? within(release, () => generatedValues(own, again.objects)) : {};
  const fixed = own.map((object) => replaceGenerated(object, generated, () => null));
  const stages = stagesOf(own).map((stage) => ({
    objects: stage.objects,
    waits: stage.tasks.map(waitForTask),
  }));
  const last = stages.pop() ?? { objects: [], waits: [] };
  const asked = within(release, () => waitsOf(args, own, namespace, kinds));
  const waits = new Map([...asked, ...last.waits].map((wait) => [JSON.stringify(wait), wait]));
  return {
    section,
    name,
    namespace,
    dependsOn: args.dependsOn ?? [],
    timeoutMs: milliseconds(args.timeout ?? DEFAULT_TIMEOUT),
    secret: args.secret ?? false,
    stages: [...stages, { ...last, waits: [...waits.values()] }],
    generated,
    fingerprint: createHash("sha256")
      .update(JSON.stringify([fixed, again?.inputs]))
      .digest("hex"),
  };
}
