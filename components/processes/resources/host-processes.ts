import { Daemons } from "../../../lib/host/daemons";
import type { Program } from "../../../lib/host/tools";
import { KubeClient } from "../../../lib/kube/client";
import { messageOf } from "../../../lib/model/errors";
import type { Lifecycle } from "../../core/resources/lifecycle";
import { PodProcess, removeProcess } from "../host/pod-process";
import type { HostProcess, Ports } from "../model/host-process";

export interface HostProcessesSpec {
  /** Where the processes' records and logs are. */
  folder: string;
  kubeconfig: string;
  processes: HostProcess<Program>[];
  /** What else the processes read only at their start, such as certificates. A change restarts them. */
  revision: unknown[];
}

export interface StartedProcesses {
  /** By the process's name. */
  ports: Record<string, Ports>;
  checkedAt: string;
}

/** In format 1, a process was named after its program, and had no Deployment. */
type StoredProcess = HostProcess | { program: string };

const nameOf = (process: StoredProcess): string =>
  "name" in process ? process.name : process.program;

async function remove({ folder, kubeconfig }: HostProcessesSpec, names: string[]): Promise<void> {
  const { server } = new KubeClient(kubeconfig).connection;
  await Promise.all(names.map((name) => removeProcess(folder, name, server)));
}

async function ensure({
  folder,
  kubeconfig,
  processes,
  revision,
}: HostProcessesSpec): Promise<StartedProcesses> {
  const client = new KubeClient(kubeconfig);
  const ports: StartedProcesses["ports"] = {};
  const starts = new Map<string | undefined, Promise<void>>();
  for (const process of processes) {
    const start = async (): Promise<void> => {
      await starts.get(process.after);
      ports[process.name] = await new PodProcess(client, folder, process, revision).ensure();
    };
    starts.set(process.name, start());
  }
  // None may still be starting when the failure of another is reported.
  await Promise.allSettled(starts.values());
  await Promise.all(starts.values());
  return { ports, checkedAt: new Date().toISOString() };
}

export const lifecycle: Lifecycle<HostProcessesSpec, StartedProcesses> = {
  async create(spec) {
    // A resource that failed to be created is not in state, so nothing else would end its processes.
    return ensure(spec).catch(async (error: unknown) => {
      const daemons = new Daemons(spec.folder);
      const names = spec.processes.map(nameOf);
      const dead = await daemons.dead(names);
      await remove(
        spec,
        names.filter((name) => !dead.includes(name)),
      );
      throw error;
    });
  },

  async inspect({ folder, kubeconfig, processes, revision }) {
    const dead = await new Daemons(folder).dead(processes.map(nameOf));
    if (dead.length > 0) return { description: `not running: ${dead.join(", ")}` };
    const client = new KubeClient(kubeconfig);
    const problems = processes
      .filter((process) => "deployment" in process)
      // A cluster that does not answer is its own resource's business: that may be about to restart it.
      .map((process) =>
        new PodProcess(client, folder, process, revision).problem().catch(messageOf),
      );
    const description = (await Promise.all(problems)).filter(Boolean).join("; ");
    return description ? { description } : undefined;
  },

  async update(spec, old) {
    const kept = old.spec.folder === spec.folder ? spec.processes.map(nameOf) : [];
    await remove(
      old.spec,
      old.spec.processes.map(nameOf).filter((name) => !kept.includes(name)),
    );
    return ensure(spec);
  },

  delete: (spec) => remove(spec, spec.processes.map(nameOf)),
};
