import { drainNamespace } from "../live/drain";
import type { StackInstance } from "../model/marks";
import { clientFor, departingNamespaces, type Declaration } from "./declarations";
import { report, type Lifecycle } from "./lifecycle";

export interface NamespaceDrainSpec extends Omit<Declaration, "objects"> {
  instance: StackInstance;
  namespaces: string[];
}

/** Does nothing until it is deleted. Then it has controllers finish with what a suite left in the namespaces. */
export const lifecycle: Lifecycle<NamespaceDrainSpec> = {
  create: () => Promise.resolve({}),

  isSuperseded: (old, spec) => old.namespaces.some((name) => !spec.namespaces.includes(name)),

  async delete(spec) {
    const client = clientFor(spec);
    const names = await departingNamespaces(client, spec.namespaces, spec.instance);
    await Promise.all(names.map((name) => drainNamespace(client, name, spec.instance, report)));
  },
};
