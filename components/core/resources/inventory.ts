import { isDeepStrictEqual } from "node:util";
import type { ObjectRef } from "../../../lib/kube/client";
import { groupKind } from "../../../lib/model/kinds";
import { prepare, type Preparation } from "../live/preparation";
import { prune, type ListedObject } from "../live/prune";
import type { StackInstance } from "../model/marks";
import { clientFor, isStillDeclared, noteDeclaration, type Declaration } from "./declarations";
import { report, type Lifecycle } from "./lifecycle";

export interface InventorySpec extends Declaration {
  instance: StackInstance;
  objects: ListedObject[];
  /** For this update alone. */
  preparations: Preparation[];
}

const keyOf = (ref: ObjectRef): string => [groupKind(ref), ref.namespace, ref.name].join("/");

/**
 * The list of one set's objects. It is stored before they are created, and it is what deletes them:
 * when the set loses an object, a new inventory supersedes this one, and this one prunes.
 */
export const lifecycle: Lifecycle<InventorySpec> = {
  note: noteDeclaration,

  isSame: (old, spec) => isDeepStrictEqual({ ...old, preparations: [] }, spec),

  isSuperseded(old, spec) {
    const staying = new Set(spec.objects.map(keyOf));
    return old.objects.some((ref) => !staying.has(keyOf(ref)));
  },

  async create(spec) {
    await prepare(clientFor(spec), spec.preparations, report);
    return {};
  },

  async delete(spec) {
    await prune(clientFor(spec), spec.objects, {
      instance: spec.instance,
      isWanted: isStillDeclared,
      say: report,
    });
  },
};
