import { Daemons } from "../../../lib/host/daemons";
import type { Program } from "../../../lib/host/tools";
import type { Lifecycle } from "../../core/resources/lifecycle";
import type { HostProcess } from "../model/host-process";

export interface HostProcessesSpec {
  /** The cluster's folder. */
  folder: string;
  kubeconfig: string;
  processes: HostProcess<Program>[];
  /** What the processes read only at their start, such as certificates. A change restarts them. */
  revision: string[];
}

const namesOf = ({ processes }: HostProcessesSpec): string[] =>
  processes.map(({ program }) => program);

async function start({ folder, kubeconfig, processes }: HostProcessesSpec): Promise<object> {
  const { startAddonProcesses } = await import("../host/addon-processes");
  await startAddonProcesses(folder, kubeconfig, processes);
  return { startedAt: new Date().toISOString() };
}

async function stop(spec: HostProcessesSpec): Promise<void> {
  await Promise.all(namesOf(spec).map((name) => new Daemons(spec.folder).stop(name)));
}

export const lifecycle: Lifecycle<HostProcessesSpec> = {
  create: start,

  async inspect(spec) {
    const dead = await new Daemons(spec.folder).dead(namesOf(spec));
    return dead.length > 0 ? { description: `not running: ${dead.join(", ")}` } : undefined;
  },

  async update(spec, old) {
    await stop(old.spec);
    return start(spec);
  },

  delete: stop,
};
