import { refOf, type ObjectRef } from "../../../lib/kube/client";
import { describeObject, type Manifest } from "../../../lib/model/kube-object";
import { annotated } from "../../../lib/model/manifest-edits";
import { ownObjects } from "../../core/live/lookup";
import { deleteExactly } from "../../core/live/removal";
import { DELETING, isKept } from "../../core/model/consent";
import { belongsTo, Mark, withMarks, type StackInstance } from "../../core/model/marks";
import { clientFor, isStillDeclared, type Declaration } from "../../core/resources/declarations";
import { report, type Lifecycle } from "../../core/resources/lifecycle";
import { runHooks } from "../live/hooks";
import type { ReleaseEvent } from "../model/hooks";

/** Annotation on a hook: the resource that removes it. It changes hands when a release is renamed. */
const RUN_BY = "scalebed.dev/hook-of";

export interface ReleaseHooksSpec extends Omit<Declaration, "objects"> {
  instance: StackInstance;
  /** This resource's name. */
  name: string;
  /** Completes "waiting for ...". */
  goal: string;
  timeoutMs: number;
  /** The hooks run once for each revision. */
  revision: string;
  event: ReleaseEvent;
  hooks: Record<ReleaseEvent, Manifest[]>;
}

interface Outcome {
  /** The hooks that are still in the cluster, also those of earlier revisions. */
  left: ObjectRef[];
}

async function run(spec: ReleaseHooksSpec, earlier: readonly ObjectRef[]): Promise<Outcome> {
  const { instance: owner, name, goal, timeoutMs, event, hooks } = spec;
  const client = clientFor(spec);
  const annotations = { [RUN_BY]: name, [Mark.origin]: owner.origin };
  const due = hooks[event].map((hook) => withMarks(annotated(hook, annotations), owner));
  await runHooks({ client, owner, goal, timeoutMs }, due);
  const current = [...hooks.install, ...hooks.upgrade].map(refOf);
  for (const live of await ownObjects(client, current, owner)) {
    if (live.metadata.annotations?.[RUN_BY] !== name)
      await client.patch(refOf(live), { metadata: { uid: live.metadata.uid, annotations } });
  }
  const left = await ownObjects(client, [...earlier, ...current], owner);
  return { left: [...new Map(left.map((live) => [live.metadata.uid, refOf(live)])).values()] };
}

/** Runs the hooks that come before, or after, a release's objects. What they leave goes with it. */
export const lifecycle: Lifecycle<ReleaseHooksSpec, Outcome> = {
  create: (spec) => run(spec, []),

  update: (spec, old) =>
    spec.revision === old.spec.revision ? Promise.resolve(old.result) : run(spec, old.result.left),

  // A hook may have a random name, so the hooks themselves are not compared.
  isSame: (old, spec) => old.revision === spec.revision && old.kubeconfig === spec.kubeconfig,

  async delete(spec, { left }) {
    const client = clientFor(spec);
    for (const live of await ownObjects(client, left, spec.instance)) {
      const isOurs =
        belongsTo(live, spec.instance) && live.metadata.annotations?.[RUN_BY] === spec.name;
      if (!isOurs || isKept(live) || (await isStillDeclared(live))) continue;
      report(DELETING + describeObject(live));
      await deleteExactly(client, live);
    }
  },
};
