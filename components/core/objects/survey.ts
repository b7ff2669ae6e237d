// Compares one set's declared objects with the live cluster. It changes nothing, so it runs in a preview too.
import { randomUUID } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import pMap from "p-map";
import { refOf, type KubeClient } from "../../../lib/kube/client";
import { InputError } from "../../../lib/model/errors";
import { valueAt } from "../../../lib/model/json";
import { describeObject, type KubeObject, type Manifest } from "../../../lib/model/kube-object";
import { shortHash } from "../../../lib/model/names";
import { HPA, type Hpa } from "../../../lib/model/scalers";
import { AT_ONCE, findLive } from "../live/lookup";
import { refuseAdoption, type Collision } from "../live/ownership";
import type { Preparation } from "../live/preparation";
import { waitUntilGone } from "../live/removal";
import { immutableChanges, lossFromReplacing, staleDefaults } from "../live/replacement";
import { requireConsent } from "../model/consent";
import {
  annotationPath,
  edited,
  fitToLive,
  REPLICAS,
  Steering,
  withoutAdopter,
  type Edit,
  type Fit,
} from "../model/edits";
import { controllerOf } from "../model/fields";
import { belongsTo, Mark, type StackInstance } from "../model/marks";
import { storedResources } from "../stored-state";
import { peek, UNKNOWN } from "./sdk-internals";

/** An object as it reaches Pulumi, after the user's transformations. Only its identity is plain data. */
export interface Member {
  object: Manifest;
  options: pulumi.CustomResourceOptions;
}

export interface Fitting extends Fit {
  formerUrn?: string;
}

/** State of format 1 has Pulumi delete an object whose URN changes, unless the new one names the old. */
async function formerUrnOf({ metadata }: KubeObject): Promise<string | undefined> {
  if (metadata.labels?.[Mark.format] !== "1") return undefined;
  const stored = await storedResources();
  return stored.find(
    ({ type, outputs }) =>
      type.startsWith("kubernetes:") && valueAt(outputs, "metadata", "uid") === metadata.uid,
  )?.urn;
}

/** What a preview does not know counts as not declared. */
async function plainly(object: Manifest): Promise<{ declared: Manifest; isWhole: boolean }> {
  const { metadata, ...content } = (await peek(object)) as Manifest;
  const unknown: string[] = [];
  const known = (key: string, value: unknown): unknown => {
    if (value !== UNKNOWN) return value;
    unknown.push(key);
    return undefined;
  };
  const text = JSON.stringify(content, known);
  const isWhole = unknown.length === 0;
  const whole: unknown = {
    ...JSON.parse(text),
    metadata: JSON.parse(JSON.stringify(metadata, known)) as unknown,
  };
  return { declared: edited(whole, []) as Manifest, isWhole };
}

/** Pulumi's `replacementTrigger`, in the form that the live object remembers. */
async function triggerOf({ options }: Member): Promise<string | undefined> {
  const value = await peek(options.replacementTrigger);
  return value === undefined || value === null || value === UNKNOWN
    ? undefined
    : shortHash([JSON.stringify(value)]);
}

/** One for the whole run, so that two sets that declare the same object agree. */
const INCARNATION = randomUUID();

export class Survey {
  private readonly prepared = new Map<Member, Preparation[]>();

  /** @param isDeclared Whether any set of the program declares the object. */
  constructor(
    private readonly client: KubeClient,
    private readonly instance: StackInstance,
    private readonly isDeclared: (object: KubeObject) => boolean,
  ) {}

  /** The live objects of those members that exist. Refuses if the stack may not have one of them. */
  async claim(members: readonly Member[]): Promise<Map<Member, KubeObject>> {
    const found = await pMap(
      members,
      ({ object }) => findLive(this.client, refOf(object)),
      AT_ONCE,
    );
    const pairs = members.flatMap((member, index) =>
      found[index] ? [[member, found[index]] as const] : [],
    );
    await refuseAdoption(
      this.client,
      pairs.map(([{ object }, live]): Collision => [object, live]),
      this.instance,
    );
    return new Map(pairs);
  }

  /** What must be done to the live objects first. Refuses what would destroy data. */
  async prepare(existing: readonly (readonly [Member, KubeObject])[]): Promise<Preparation[]> {
    const verdicts = await Promise.all(existing.map(([member, live]) => this.assess(member, live)));
    requireConsent(verdicts.flatMap(({ loss }) => loss ?? []));
    for (const { warning } of verdicts) if (warning) void pulumi.log.warn(warning);
    existing.forEach(([member], index) =>
      this.prepared.set(member, verdicts[index]?.preparations ?? []),
    );
    return verdicts.flatMap(({ preparations }) => preparations);
  }

  /** How to apply the member now. Call it as late as possible, since controllers are at work. */
  async fit(member: Member): Promise<Fitting> {
    const live = (await this.claim([member])).get(member);
    const actions = this.prepared.get(member)?.map(({ action }) => action) ?? [];
    const trigger: Edit = {
      path: annotationPath(Steering.trigger),
      value: await triggerOf(member),
    };
    const isPreview = pulumi.runtime.isDryRun();
    if (live?.metadata.deletionTimestamp && !isPreview)
      await waitUntilGone(this.client, [live], (line) => void pulumi.log.info(line));
    // A preview prepares nothing, so the provider's dry run would fail. It makes none with an unknown value.
    const { unknownValue } = pulumi.runtime;
    if (!live || live.metadata.deletionTimestamp || (isPreview && actions.includes("replace"))) {
      const value = live && isPreview ? unknownValue : INCARNATION;
      return {
        edits: [trigger, { path: annotationPath(Steering.incarnation), value }],
        ignored: [],
      };
    }
    const unprepared =
      isPreview && actions.includes("patch")
        ? [{ path: annotationPath(Steering.restored), value: unknownValue }]
        : [];
    const { declared } = await plainly(member.object);
    const { edits, ignored } = fitToLive(declared, live, {
      ignoreChanges: member.options.ignoreChanges ?? [],
      isAutoscaled: await this.isAutoscaled(declared, live),
      isReclaimed: actions.includes("release"),
    });
    return {
      edits: [trigger, ...unprepared, ...edits],
      ignored,
      formerUrn: await formerUrnOf(live),
    };
  }

  private async assess(
    member: Member,
    live: KubeObject,
  ): Promise<{ preparations: Preparation[]; warning?: string; loss?: string }> {
    if (live.metadata.deletionTimestamp) return { preparations: [] };
    const step = (object: KubeObject, action: Preparation["action"]): Preparation => ({
      ref: refOf(object),
      uid: object.metadata.uid ?? "",
      action,
    });
    const patching = (patch: object): Preparation => ({
      ...step(live, "patch"),
      patch: JSON.stringify(patch),
    });
    const { declared, isWhole } = await plainly(member.object);
    const cause = isWhole ? await this.causeToReplace(member, declared, live) : undefined;
    if (cause !== undefined) {
      const name = describeObject(live);
      if (member.options.protect)
        throw new InputError(`${name} is protected, but has to be replaced, because ${cause}.`);
      const lost = await lossFromReplacing(this.client, live);
      return {
        preparations: [step(live, "replace")],
        warning: `Replacing ${name}, because ${cause}.${lost ? ` That destroys ${lost}.` : ""}`,
        loss:
          lost &&
          `${name} would have to be replaced, because ${cause}. That would destroy ${lost}.`,
      };
    }
    const patch = staleDefaults(declared, live);
    if (patch) return { preparations: [patching(patch)] };
    const controller = await this.departingController(member, live);
    return {
      preparations: controller
        ? [step(controller, "release"), patching(withoutAdopter(declared, live))]
        : [],
    };
  }

  /** Completes "because ...". */
  private async causeToReplace(
    member: Member,
    declared: Manifest,
    live: KubeObject,
  ): Promise<string | undefined> {
    const [before, now] = [live.metadata.annotations?.[Steering.trigger], await triggerOf(member)];
    if (before && now && before !== now) return "what it is made for has changed";
    const ignoreChanges = member.options.ignoreChanges ?? [];
    const { edits } = fitToLive(declared, live, {
      ignoreChanges,
      isAutoscaled: false,
      isReclaimed: false,
    });
    const ignored = ignoreChanges
      .map((text) => text.split("."))
      .filter(([key]) => key !== "metadata");
    const unchanged = ignored.map((path): Edit => ({ path, value: valueAt(live, ...path) }));
    const fitted = edited(declared, [...unchanged, ...edits]) as Manifest;
    const fields = await immutableChanges(this.client, live, { declared, fitted });
    return fields && `${fields.join(" and ") || "one of its fields"} cannot be changed`;
  }

  /** An object of ours that has adopted this one and is about to be pruned, which would take this one along. */
  private async departingController(
    { options }: Member,
    live: KubeObject,
  ): Promise<KubeObject | undefined> {
    const reference = options.ignoreChanges?.includes("metadata") ? undefined : controllerOf(live);
    const controller =
      reference &&
      (await findLive(this.client, { ...reference, namespace: live.metadata.namespace }));
    const isOurs = controller && belongsTo(controller, this.instance) && !controllerOf(controller);
    return isOurs && !this.isDeclared(controller) ? controller : undefined;
  }

  private async isAutoscaled(declared: Manifest, live: KubeObject): Promise<boolean> {
    if (valueAt(declared, ...REPLICAS) !== undefined || valueAt(live, ...REPLICAS) === undefined)
      return false;
    const { name, namespace } = live.metadata;
    const hpas = await this.client.list<Hpa>({ ...HPA, namespace });
    return hpas.some(
      ({ spec }) => spec.scaleTargetRef.kind === live.kind && spec.scaleTargetRef.name === name,
    );
  }
}
