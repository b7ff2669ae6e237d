import { readFile } from "node:fs/promises";
import { checkHealth, type Expectation } from "../../program/health";
import type { HealthReport } from "../../components/core/model/health";
import type { StackOutputs } from "../../components/core/model/outputs";
import { resolvePools, summarisePools } from "../../components/pools/model/pools";
import { tenantNamespaces } from "../../components/core/model/tenant-namespaces";
import type { StackSpec } from "../../program/schema";
import { defineStack, deployedSpec } from "./definition";
import { handOverOf, notUp } from "./hand-over";
import { maskedFinding, reportMasker } from "./report-masker";
import { Stack } from "./stack";
import { findStandingCluster } from "./standing-cluster";

type Target = Omit<Expectation, "owner">;

const contentOf = (file: string): Promise<string> => readFile(file, "utf8");

async function asDeployed(spec: StackSpec, outputs: StackOutputs): Promise<Target> {
  const tenants = Object.entries(spec.tenants).map(async ([name, tenant]) => {
    const file = outputs.tenants[name]?.kubeconfig;
    const namespaces = tenantNamespaces(name, tenant, spec.pr);
    return { name, spec: tenant, namespaces, kubeconfig: file && (await contentOf(file)) };
  });
  const workers = Object.entries(outputs.workers ?? {}).map(
    async ([name, file]) => [name, await contentOf(file)] as const,
  );
  return {
    kubeconfig: await contentOf(outputs.kubeconfig),
    pools: outputs.pools,
    autoscalerNamespace: outputs.azure?.identity?.namespace,
    keda: outputs.keda && spec.keda,
    kueue: outputs.kueue && {
      ...outputs.kueue,
      workers: Object.fromEntries(await Promise.all(workers)),
    },
    tenants: await Promise.all(tenants),
  };
}

/** A stack that the pre-flight has just refused is not up, and that is when its report is wanted. */
async function beforeUp(stack: Stack): Promise<Target> {
  const { cluster, keda, tenants, pr } = (await defineStack(stack)).spec;
  const standing = await findStandingCluster(stack, cluster);
  if (!standing) throw notUp(stack);
  const mayInstall = pr === undefined && keda.mode !== "existing";
  return {
    kubeconfig: standing.kubeconfig,
    pools: { ...standing.base?.outputs.pools, ...summarisePools(resolvePools(cluster.pools)) },
    keda: keda.mode === "none" || mayInstall ? undefined : keda,
    tenants: Object.entries(tenants).map(([name, spec]) => ({
      name,
      spec,
      namespaces: tenantNamespaces(name, spec, pr),
    })),
  };
}

/** The health of a stack's live cluster. It changes nothing there. */
export async function check(stack: Stack): Promise<HealthReport> {
  const handedOver = await handOverOf(stack);
  const target = handedOver
    ? await asDeployed(await deployedSpec(stack), handedOver.outputs)
    : await beforeUp(stack);
  const owner = { project: stack.project.name, stack: stack.name };
  const report = await checkHealth({ ...target, owner });
  if (report.status === "ok" || !handedOver) return report;
  const masker = await reportMasker(stack);
  return { ...report, findings: report.findings.map((each) => maskedFinding(each, masker)) };
}
