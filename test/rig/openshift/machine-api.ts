import { randomUUID } from "node:crypto";
import { refOf } from "../../../lib/kube/client";
import { INFRASTRUCTURE_ID, MACHINE_API, type MachineProvider, type Rule } from "./cloud";
import { finalize, listAll, setStatus, type World } from "./world";

export const SET_LABEL = "machine.openshift.io/cluster-api-machineset";
export const LABELS_ANNOTATION = "capacity.cluster-autoscaler.kubernetes.io/labels";

const broken = (rules: Rule[]) => rules.filter(([met]) => !met).map(([, text]) => text);

/** What the machine API's webhook, or ARO's operator, objects to. */
function breaches({ metadata, spec }: any, provider: MachineProvider): string[] {
  const labels = spec.template.metadata.labels;
  const machine = spec.template.spec.providerSpec.value;
  const selector = Object.entries(spec.selector.matchLabels);
  const rules: Rule[] = [
    [metadata.name.length <= 57, "its machines' names would be too long"],
    [selector.every(([key, value]) => labels[key] === value), "the selector must match"],
    [spec.selector.matchLabels[SET_LABEL] === metadata.name, "it selects another set's machines"],
    [labels["machine.openshift.io/cluster-api-cluster"] === INFRASTRUCTURE_ID, "wrong cluster"],
    ...provider.rules(machine),
  ];
  return broken(rules).map((text) => `MachineSet ${metadata.name}: ${text}`);
}

/** The controller adds the architecture to whatever labels others have announced. */
function withArchitecture({ metadata }: any, architecture = "amd64"): string {
  const announced = metadata.annotations?.[LABELS_ANNOTATION];
  if (announced?.includes("kubernetes.io/arch=")) return announced;
  return [`kubernetes.io/arch=${architecture}`, announced].filter(Boolean).join(",");
}

async function annotate({ client }: World, set: any, annotations: Record<string, string | null>) {
  const holds = ([key, value]: [string, unknown]) =>
    (set.metadata.annotations?.[key] ?? null) === value;
  if (Object.entries(annotations).every(holds)) return;
  await client.patch(refOf(set), { metadata: { annotations } });
}

async function reconcile(world: World, set: any, machines: any[]): Promise<void> {
  const { provider } = world;
  for (const breach of breaches(set, provider)) world.violations.add(breach);
  const { value } = set.spec.template.spec.providerSpec;
  const sizeName = provider.sizeOf(value);
  const size = provider.sizes[sizeName];
  if (size) {
    await annotate(world, set, {
      "machine.openshift.io/vCPU": String(size[0]),
      "machine.openshift.io/memoryMb": String(size[1]),
      "machine.openshift.io/GPU": String(size[2]),
      [LABELS_ANNOTATION]: withArchitecture(set, size[3]),
    });
  }
  const [errorMessage] = broken([
    [size && !world.outOfQuota.has(sizeName), `OperationNotAllowed: no quota for ${sizeName}`],
    ...provider.launchRules(value),
  ]);

  const { replicas } = set.spec;
  for (const surplus of machines.splice(replicas)) await world.client.delete(refOf(surplus));
  while (machines.length < replicas) {
    const { name, namespace } = set.metadata;
    const { labels } = set.spec.template.metadata;
    const machine = await world.client.create({
      apiVersion: MACHINE_API,
      kind: "Machine",
      metadata: { name: `${name}-${randomUUID().slice(0, 5)}`, namespace, labels },
      status: errorMessage ? { phase: "Failed", errorMessage } : { phase: "Running" },
    });
    machines.push(machine);
  }
  const readyReplicas = machines.filter(({ status }) => status.phase === "Running").length;
  await setStatus(world, set, { replicas, readyReplicas });
}

/** The autoscaler's operator copies the bounds to the set, which is where the autoscaler reads them. */
async function bound(world: World, scaler: any, set: any): Promise<void> {
  const prefix = "machine.openshift.io/cluster-api-autoscaler-node-group";
  const write = async (min: string | null, max: string | null) =>
    set && annotate(world, set, { [`${prefix}-min-size`]: min, [`${prefix}-max-size`]: max });
  const finalizer = "machinetarget.autoscaling.openshift.io";
  if (await finalize(world, scaler, finalizer, () => write(null, null))) {
    await write(String(scaler.spec.minReplicas), String(scaler.spec.maxReplicas));
  }
}

/** One round of the machine API. Machines are only records: no node joins, and nothing autoscales. */
export async function playMachineApi(world: World): Promise<void> {
  const { provider } = world;
  const sets = await listAll(world, MACHINE_API, "MachineSet");
  const machines = await listAll(world, MACHINE_API, "Machine");
  const named = (name: string) => sets.find(({ metadata }) => metadata.name === name);
  const setOf = (machine: any) => named(machine.metadata.labels[SET_LABEL]);
  for (const set of sets) {
    // A test has changed the cloud during this round, and the sets may be the other one's.
    if (world.provider !== provider) return;
    const own = machines.filter((machine) => setOf(machine) === set);
    await reconcile(world, set, own);
  }
  for (const machine of machines) if (!setOf(machine)) await world.client.delete(refOf(machine));
  for (const scaler of await listAll(
    world,
    "autoscaling.openshift.io/v1beta1",
    "MachineAutoscaler",
  )) {
    await bound(world, scaler, named(scaler.spec.scaleTargetRef.name));
  }
}
