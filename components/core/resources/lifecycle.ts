import { randomUUID } from "node:crypto";
import { createRequire } from "node:module";
import { isDeepStrictEqual } from "node:util";
import type * as pulumi from "@pulumi/pulumi";
import { ScalebedError } from "../../../lib/model/errors";
import { isRecord, valueAt } from "../../../lib/model/json";
import { wasDestroyed } from "../host/destroyed-clusters";
import { findInFeatures } from "../host/features";
import type { Owner } from "../model/marks";

/** The layout of our resources' properties in Pulumi state. */
export const STATE_FORMAT = 2;

const NEWER_SCALEBED = "This stack was last updated by a newer Scalebed. Upgrade this one.";

/** What is wrong with a resource that exists in state. */
export interface Problem {
  description: string;
  /** Whether only a new one will do. Otherwise `update` repairs it. */
  replace?: boolean;
}

/**
 * The life of one kind of resource. `Spec` is what the program declares, and `Result` what creating
 * it gives. Both are stored in state, so later releases must still read them.
 */
export interface Lifecycle<Spec, Result = object> {
  /** Must cope with whatever a killed attempt left behind. */
  create(spec: Spec): Promise<Result>;
  /** Default: `create` again. */
  update?(spec: Spec, old: { spec: Spec; result: Result }): Promise<Result>;
  /** Looks at the real thing, on every preview, update and refresh. Throws when it cannot tell. */
  inspect?(spec: Spec, result: Result): Promise<Problem | undefined>;
  /** Must succeed when the thing is already gone. */
  delete?(spec: Spec, result: Result): Promise<void>;
  /** Hears of each resource that the program declares, changed or not, before anything is deleted. */
  note?(spec: Spec): void;
  /** Throws to refuse a change of the spec, in a preview too. */
  admit?(spec: Spec, old: Spec, result: Result): void | Promise<void>;
  /** Whether a new spec asks for nothing that the old one lacks. Default: they are equal. */
  isSame?: (old: Spec, spec: Spec) => boolean;
  /** Keys whose change needs a new resource. The old one is deleted first. */
  replaceOn?: readonly (keyof Spec & string)[];
  /** Whether a new resource takes over. The old one is deleted last, with all else that the update drops. */
  isSuperseded?: (old: Spec, spec: Spec) => boolean;
}

interface Inputs<Spec> {
  format: number;
  spec: Spec;
}

export interface State<Spec, Result> extends Inputs<Spec> {
  result: Result;
  /** What the last refresh found wrong. */
  problem?: string;
}

let updating: Owner | undefined;

/** The stack, during an update or its preview. Undefined during a destroy, which checks no resource. */
export function updatingStack(): Owner | undefined {
  return updating;
}

/** Tells the user something. Pulumi shows what a provider prints. */
export function report(line: string): void {
  process.stdout.write(`${line}\n`);
}

/** Pulumi prints an error's stack, which is noise when the message says it all. */
async function reported<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof ScalebedError) error.stack = error.message;
    throw error;
  }
}

/** Pulumi's wire format has no `undefined`. */
function plain<T>(value: T): T {
  return JSON.parse(JSON.stringify(value)) as T;
}

function readable<Spec, Result>(state: State<Spec, Result>): State<Spec, Result> {
  if (state.format <= STATE_FORMAT) return state;
  throw new ScalebedError(NEWER_SCALEBED);
}

export function dynamicProvider<Spec extends object, Result>(
  lifecycle: Lifecycle<Spec, Result>,
): pulumi.dynamic.ResourceProvider {
  type Stored = State<Spec, Result>;
  return {
    check: (_old, inputs: Inputs<Spec> & { owner: Owner }) => {
      updating = inputs.owner;
      lifecycle.note?.(inputs.spec);
      return Promise.resolve({ inputs });
    },

    create: ({ format, spec }: Inputs<Spec>) =>
      reported(async () => ({
        // A fresh id for each creation tells dependents that this is another thing of the same name.
        id: randomUUID(),
        outs: plain({ format, spec, result: await lifecycle.create(spec) }),
      })),

    // The id always stays: if a refresh dropped a dead cluster, the engine would forget that
    // everything in it is deleted with it.
    read: (id, state: Stored) =>
      reported(async () => {
        const { format, spec, result } = readable(state);
        const problem = await lifecycle.inspect?.(spec, result);
        return { id, props: plain({ format, spec, result, problem: problem?.description }) };
      }),

    diff: (_id, state: Stored, { spec }: Inputs<Spec>) =>
      reported(async () => {
        const old = readable(state);
        const differs = (key: keyof Spec): boolean => !isDeepStrictEqual(old.spec[key], spec[key]);
        const changed = !(lifecycle.isSame ?? isDeepStrictEqual)(old.spec, spec);
        const replace = (lifecycle.replaceOn ?? []).some(differs);
        if (changed) await lifecycle.admit?.(spec, old.spec, old.result);
        // The engine asks with an unknown spec whether replacing a dependency would replace this too.
        if (isRecord(spec) && lifecycle.isSuperseded?.(old.spec, spec))
          return { changes: true, replaces: ["spec"] };
        const inspection = replace ? undefined : lifecycle.inspect?.(old.spec, old.result);
        // The change may be the very cure, such as new credentials in place of expired ones.
        const problem = await (changed ? inspection?.catch(() => undefined) : inspection);
        return {
          changes: changed || problem !== undefined,
          replaces: replace || problem?.replace ? ["spec"] : [],
          deleteBeforeReplace: true,
        };
      }),

    update: (_id, state: Stored, { format, spec }: Inputs<Spec>) =>
      reported(async () => {
        const result = await (lifecycle.update?.(spec, readable(state)) ?? lifecycle.create(spec));
        return { outs: plain({ format, spec, result }) };
      }),

    delete: (_id, state: Stored) =>
      reported(async () => {
        const { spec, result } = readable(state);
        await lifecycle.delete?.(spec, result).catch((error: unknown) => {
          const kubeconfig = valueAt(spec, "kubeconfig");
          if (typeof kubeconfig !== "string" || !wasDestroyed(kubeconfig)) throw error;
        });
      }),
  };
}

/** The Pulumi type of one kind of resource: `release-hooks` gives `…:ReleaseHooks`. */
export function resourceType(kind: string): string {
  const name = kind.replace(/(?:^|-)(\w)/g, (_, letter: string) => letter.toUpperCase());
  return `pulumi-nodejs:dynamic/scalebed:${name}`;
}

/** The lifecycle in the file `resources/<kind>.ts` of whichever feature has one. */
export function lifecycleOf(kind: string): Lifecycle<object> {
  const file = findInFeatures(`resources/${kind}`);
  if (file === undefined) throw new ScalebedError(NEWER_SCALEBED);
  return (createRequire(__filename)(file) as { lifecycle: Lifecycle<object> }).lifecycle;
}

/**
 * The code that Pulumi stores in state and runs for a dynamic resource, even at a later destroy.
 * A serialised closure would freeze today's code and paths there. This finds the package anew from
 * the project, so it still works after an upgrade or a move.
 */
export function providerSource(kind: string): string {
  const load = `require("node:module").createRequire(process.cwd() + "/")("scalebed/providers").load`;
  return `exports.handler = () => ${load}(${JSON.stringify(kind)});`;
}
