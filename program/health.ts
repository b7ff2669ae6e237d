import { ScalebedError } from "../lib/model/errors";
import { countGpus, type GpuInventory } from "../components/pools/model/gpu-count";
import { gpuVerdict } from "../components/pools/model/gpu-verdict";
import { worstOf, type Finding, type HealthReport } from "../components/core/model/health";
import type { KedaWish } from "../components/keda/model/decision";
import { EXTERNAL_METRICS } from "../components/keda/model/state";
import type { Owner } from "../components/core/model/marks";
import type { PoolSummary } from "../components/pools/model/pools";
import type { TenantLayout } from "../components/tenants/model/objects";
import { deadApiServices, describeOutage } from "../lib/kube/api-services";
import { KubeClient } from "../lib/kube/client";
import { readGpuInventory } from "../components/pools/live/gpu-inventory";
import { checkKeda } from "../components/keda/health";
import { checkKueue, checkWorker, type KueueExpectation } from "../components/kueue/health";
import { checkAutoscaler, poolFindings } from "../components/pools/health";
import { checkScalers } from "../components/keda/scalers-health";
import { checkTenant } from "../components/tenants/health";

/** What a stack should have on its cluster. */
export interface Expectation {
  owner: Owner;
  kubeconfig: string;
  pools: Record<string, PoolSummary>;
  /** Where the autoscaler reports, when not in its usual place. */
  autoscalerNamespace?: string;
  /** Left out when the stack needs no KEDA. */
  keda?: Pick<KedaWish, "version" | "namespace">;
  /** Left out when the stack has no Kueue, or is not up. */
  kueue?: KueueExpectation;
  /** One without a kubeconfig is not up yet, and gets only its pre-flight. */
  tenants: (TenantLayout & { kubeconfig?: string })[];
}

/** A question that the cluster does not answer is a failed check, and the other checks go on. */
async function attempt(subject: string, check: () => Promise<Finding[]>): Promise<Finding[]> {
  return check().catch((error: unknown) => {
    if (!(error instanceof ScalebedError)) throw error;
    return [{ subject, status: "failed", message: error.message }];
  });
}

async function checkServer({ connection }: KubeClient): Promise<Finding[]> {
  const { gitVersion } = await connection.json<{ gitVersion: string }>("GET", "/version");
  // The address stays out of a report that may be posted in public.
  return [{ subject: "cluster", status: "ok", message: `Kubernetes ${gitVersion} answers.` }];
}

async function checkApiServices(client: KubeClient, { keda }: Expectation): Promise<Finding[]> {
  return (await deadApiServices(client))
    .filter(({ metadata }) => !(keda && metadata.name === EXTERNAL_METRICS))
    .map((dead) => ({ subject: "API services", status: "warning", message: describeOutage(dead) }));
}

async function checkQueueing(client: KubeClient, kueue: KueueExpectation): Promise<Finding[]> {
  const found = await Promise.all([
    attempt("Kueue", () => checkKueue(client, kueue)),
    ...Object.entries(kueue.workers).map((worker) =>
      attempt(`worker ${worker[0]}`, () => checkWorker(client, kueue, worker)),
    ),
  ]);
  return found.flat();
}

function preflights(
  inventory: GpuInventory,
  { pools, tenants }: Expectation,
): Pick<HealthReport, "findings" | "gpus"> {
  const asked = tenants.flatMap(({ name, spec: { gpus: needs }, namespaces }) => {
    if (!needs) return [];
    const ownNamespaces = Object.values(namespaces.byKey);
    const count = countGpus(inventory, { pools, ownNamespaces, tolerate: needs.tolerate });
    const { status, message } = gpuVerdict(count, needs);
    return [
      {
        finding: { subject: `GPUs for ${name}`, status, message },
        count: { tenant: name, ...count },
      },
    ];
  });
  return {
    findings: asked.map(({ finding }) => finding),
    gpus: asked.length > 0 ? asked.map(({ count }) => count) : [countGpus(inventory, { pools })],
  };
}

/** Looks at a stack's live cluster. It changes nothing. */
export async function checkHealth(expected: Expectation): Promise<HealthReport> {
  const { owner, pools, keda, kueue, tenants } = expected;
  const client = new KubeClient(expected.kubeconfig);
  let gpus: HealthReport["gpus"] = [];
  const checkNodes = async (): Promise<Finding[]> => {
    const inventory = await readGpuInventory(client);
    const preflight = preflights(inventory, expected);
    gpus = preflight.gpus;
    return [...preflight.findings, ...poolFindings(pools, inventory.nodes)];
  };

  const findings = await attempt("cluster", () => checkServer(client));
  if (worstOf(findings) === "ok") {
    const rest = await Promise.all([
      attempt("API services", () => checkApiServices(client, expected)),
      keda ? attempt("KEDA", () => checkKeda(client, owner, keda)) : [],
      keda ? attempt("ScaledObjects", () => checkScalers(client, owner)) : [],
      kueue ? checkQueueing(client, kueue) : [],
      ...tenants.map(async ({ kubeconfig, ...layout }): Promise<Finding[]> => {
        const subject = `tenant ${layout.name}`;
        if (kubeconfig === undefined)
          return [{ subject, status: "warning", message: "It is not up." }];
        return attempt(subject, () => checkTenant(client, owner, layout, kubeconfig));
      }),
      attempt("nodes and GPUs", checkNodes),
      attempt("autoscaler", () => checkAutoscaler(client, pools, expected.autoscalerNamespace)),
    ]);
    findings.push(...rest.flat());
  }
  return { stack: owner.stack, status: worstOf(findings), findings, gpus };
}
