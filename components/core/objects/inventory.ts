// The one place that every Kubernetes object goes through. Pulumi's provider applies objects but deletes
// none: an inventory does that, by identity, and only what is still the stack's. See docs/objects.md.
import { setImmediate as nextTurn } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import { KubeClient, refOf } from "../../../lib/kube/client";
import { messageOf, ScalebedError } from "../../../lib/model/errors";
import { groupKind, isCrd } from "../../../lib/model/kinds";
import type { KubeObject, Manifest } from "../../../lib/model/kube-object";
import { inside, type Cluster } from "../cluster";
import { haltProgram } from "../failure";
import type { Preparation } from "../live/preparation";
import { ManagedResource } from "../managed-resource";
import { annotationPath, edited, pathText, Steering } from "../model/edits";
import { currentInstance } from "../owner";
import type { InventorySpec } from "../resources/inventory";
import { standingIdentityOf } from "../standing";
import { isPlaced, mayBeIn, placed } from "./placement";
import { isResolved, peek, sourcesOf } from "./sdk-internals";
import { Survey, type Fitting, type Member } from "./survey";

/** What all the sets on one cluster share. */
interface Site {
  /** Undefined in a preview of a cluster that is yet to be made, and under Pulumi's mocks. */
  client: Promise<KubeClient | undefined>;
  declared: KubeObject[];
  /** No set changes anything until these have passed. */
  checks: Promise<unknown>[];
}

const sites = new WeakMap<pulumi.ProviderResource, Site>();

function siteOf({ provider, kubeconfig }: Cluster): Site {
  const connect = async (): Promise<KubeClient | undefined> => {
    const text = await peek(kubeconfig);
    return typeof text === "string" && pulumi.runtime.hasEngine()
      ? new KubeClient(text)
      : undefined;
  };
  const site = sites.get(provider) ?? { client: connect(), declared: [], checks: [] };
  sites.set(provider, site);
  return site;
}

/** The objects that the program has declared on the cluster by the end of this turn. */
export async function declaredOn(cluster: Cluster): Promise<readonly KubeObject[]> {
  await nextTurn();
  return siteOf(cluster).declared;
}

/** Gives every refusal as one error, with each remedy once, at the end. */
async function allPass(checks: readonly Promise<unknown>[]): Promise<void> {
  const errors = (await Promise.allSettled(checks)).flatMap((result): unknown =>
    result.status === "rejected" ? result.reason : [],
  );
  if (errors.length === 0) return;
  const [first] = errors;
  if (first instanceof ScalebedError) {
    const lines = errors.flatMap((error) => messageOf(error).split("\n"));
    first.message = lines.filter((line, index) => lines.lastIndexOf(line) === index).join("\n");
  }
  throw first;
}

/** Resolves once no set that the program declares in this turn has a reason to refuse the update. */
export async function checksPassed(cluster: Cluster): Promise<void> {
  await nextTurn();
  await allPass(siteOf(cluster).checks).catch(haltProgram);
}

/** With no cluster to ask, the annotations of the last update stand. */
const UNSEEN: Fitting = { edits: [], ignored: Object.values(Steering).map(annotationPath) };

function insideInput(value: unknown, edit: (inner: unknown) => unknown): unknown {
  if (pulumi.Output.isInstance(value)) return value.apply(edit);
  return value instanceof Promise ? value.then(edit) : undefined;
}

/** Takes charge of one set's objects. All of them must be admitted in the turn that constructs it. */
export class Inventory {
  private readonly members: Member[] = [];
  private readonly crdFittings: Promise<Fitting>[] = [];
  private readonly site: Site;
  private readonly survey: Promise<Survey | undefined>;
  private readonly resource: pulumi.Resource;

  constructor(name: string, cluster: Cluster, options: pulumi.ResourceOptions) {
    const instance = currentInstance();
    const site = (this.site = siteOf(cluster));
    const isDeclared = (live: KubeObject): boolean =>
      site.declared.some(
        (each) =>
          groupKind(each) === groupKind(live) &&
          each.metadata.name === live.metadata.name &&
          mayBeIn(each, live.metadata.namespace),
      );
    this.survey = site.client.then((client) => client && new Survey(client, instance, isDeclared));
    const members = nextTurn(this.members);
    const spec = {
      kubeconfig: cluster.kubeconfig,
      cluster: standingIdentityOf(cluster.profile),
      instance,
      objects: members.then((all) =>
        all.map(({ object, options }) => ({ ...refOf(object), retained: options.retainOnDelete })),
      ),
      preparations: this.prepare(members).catch(haltProgram),
    };
    // This deletes the objects, so it has to go before whatever they need.
    const needs = members.then((all) => all.flatMap((member) => sourcesOf(member.object)));
    this.resource = new ManagedResource<InventorySpec>("inventory", name, spec, {
      ...inside(cluster),
      ...pulumi.mergeOptions(options, { dependsOn: needs }),
    });
  }

  /**
   * An object's properties and options as Pulumi is to get them.
   *
   * @param after The set's own objects that come before it.
   */
  admit(
    { props, opts }: pulumi.ResourceTransformationArgs,
    after: readonly pulumi.Resource[],
  ): pulumi.ResourceTransformationResult {
    const member: Member = { object: props as Manifest, options: opts };
    const { apiVersion, kind, ...content } = member.object;
    this.members.push(member);
    this.site.declared.push(member.object);

    // The SDK reads these lists only once the properties have resolved.
    const aliases = [...(opts.aliases ?? [])];
    const ignoreChanges = [...(opts.ignoreChanges ?? [])];
    const fitted = this.inStep(member, this.fit(member, after)).then(
      ({ edits, ignored, formerUrn }) => {
        if (formerUrn) aliases.push(formerUrn);
        ignoreChanges.push(...ignored.map(pathText));
        return edited(content, edits, insideInput) as Record<string, unknown>;
      },
      haltProgram,
    );
    const fields = Object.keys(content).map(
      (key) => [key, fitted.then((object) => object[key])] as const,
    );
    const options: pulumi.CustomResourceOptions = {
      ...pulumi.mergeOptions(opts, { dependsOn: [this.resource, ...after] }),
      aliases,
      ignoreChanges,
      retainOnDelete: true,
      // To Pulumi, replacing a retained object means applying it again.
      replaceOnChanges: [pathText(annotationPath(Steering.incarnation))],
      deleteBeforeReplace: true,
    };
    return { props: { apiVersion, kind, ...Object.fromEntries(fields) }, opts: options };
  }

  private async prepare(declared: Promise<Member[]>): Promise<Preparation[]> {
    const check = Promise.all([this.survey, declared]).then(async ([survey, members]) => {
      const existing = [
        ...((await survey?.claim(members.filter(({ object }) => isPlaced(object)))) ?? []),
      ];
      // An object that waits for another resource cannot be waited for before that is made.
      const isReady = await Promise.all(
        existing.map(([{ object, options }]) => isResolved([object, options.replacementTrigger])),
      );
      const early = await survey?.prepare(existing.filter((_, index) => isReady[index]));
      return { survey, early, late: existing.filter((_, index) => !isReady[index]) };
    });
    this.site.checks.push(check);
    await Promise.allSettled([check]);
    await allPass(this.site.checks);
    const { survey, early = [], late } = await check;
    // A namespace may come from another set, which must not wait for this one's look at it.
    const unplaced = (await declared).filter(({ object }) => !isPlaced(object));
    const known = (await Promise.all(unplaced.map(placed))).filter((each) => each !== undefined);
    const last = (await survey?.claim(known)) ?? [];
    return [...early, ...((await survey?.prepare([...late, ...last])) ?? [])];
  }

  /**
   * Has the set's CRDs reach the engine together. One that came after another had been created would
   * make the provider read the cluster's whole schema again.
   */
  private async inStep({ object }: Member, fitting: Promise<Fitting>): Promise<Fitting> {
    if (!isCrd(object)) return fitting;
    this.crdFittings.push(fitting);
    await fitting;
    await Promise.all(this.crdFittings);
    return fitting;
  }

  private async fit(member: Member, after: readonly pulumi.Resource[]): Promise<Fitting> {
    await peek([this.resource, ...after].map(({ urn }) => urn));
    const [survey, known] = await Promise.all([this.survey, placed(member)]);
    return survey && known ? survey.fit(known) : UNSEEN;
  }
}
