import { Keda } from "../components/keda";
import { Expiry } from "../components/core/expiry";
import { HandOver } from "../components/suites";
import type { Inputs } from "../components/core/managed-resource";
import { NamespaceDrain } from "../components/core/objects/namespace-drain";
import { currentOwner } from "../components/core/owner";
import { guardTeardown } from "../components/core/teardown-guard";
import { ensurePrograms } from "../lib/host/tools";
import { namespacesOf } from "../components/charts/model/namespaces";
import type { StackOutputs } from "../components/core/model/outputs";
import { summarisePools } from "../components/pools/model/pools";
import { planStackCharts } from "../components/charts/stack";
import { MAIN_CLUSTER } from "./clusters";
import { secretSections } from "./config";
import { refuseKedaClashes } from "../components/keda/clashes";
import { planStackKueue } from "../components/kueue/stack";
import { platformOf } from "./platforms";
import { yieldAdoptedHpas } from "../components/keda/stack";
import type { StackSpec } from "./schema";
import { suiteOf } from "../components/suites/stack";
import { allTenantNamespaces, declareTenants, planTenants, tenantNamespaceKeys } from "../components/tenants/stack";
import { toolsFor } from "./tools";

/** Checks everything that can be checked, and only then declares the stack's resources. */
export async function buildEnvironment(spec: StackSpec): Promise<Inputs<StackOutputs>> {
  const context = { owner: currentOwner(), pr: spec.pr };
  await ensurePrograms(toolsFor(spec));
  const clusterPlan = await platformOf(spec.cluster).plan(MAIN_CLUSTER, spec.cluster, context);
  const { profile } = clusterPlan;
  const tenantNamespaces = allTenantNamespaces(spec);
  const namespaceKeys = tenantNamespaceKeys(spec);
  const kedaPlan = await Keda.plan(profile, spec.keda, {
    pr: spec.pr,
    secretValues: secretSections().includes("keda"),
    providedNamespaces: tenantNamespaces,
    namespaceKeys,
  });
  const kueuePlan = await planStackKueue(spec, profile, { ...context, keda: kedaPlan.output });
  const charts = await planStackCharts(spec, profile, {
    keda: kedaPlan.output,
    addonNamespaces: [
      ...namespacesOf(kedaPlan.manifests?.namespaces ?? []),
      ...kueuePlan.namespaces,
    ],
    addonKinds: kueuePlan.kinds,
    tenantNamespaces,
    namespaceKeys,
    secretSections: secretSections(),
  });
  const tenantPlans = await planTenants(spec, profile, charts.kinds);
  refuseKedaClashes(kedaPlan, charts.plan, tenantPlans);

  const guard = guardTeardown();
  const { expiresAt } = new Expiry("expiry", { ttl: spec.ttl });
  const cluster = clusterPlan.declare(expiresAt);
  const keda = new Keda("keda", { cluster, plan: kedaPlan });
  const kueue = kueuePlan.declare({ cluster, expiresAt, releaseKinds: charts.releaseKinds });
  const scaledObjects = yieldAdoptedHpas(spec);
  const addons = [...keda.ready, ...kueue.ready];
  const installed = [...addons, ...charts.declareBeforeTenants(cluster, addons)];
  const tenants = declareTenants(tenantPlans, { cluster, expiresAt }, installed);
  keda.finish(tenants.resources);
  const before = [keda, ...installed, ...tenants.resources, ...kueue.queueIn(tenants.resources)];
  const inTenants = charts.declareAfterTenants(cluster, before);
  if (inTenants.length > 0)
    new NamespaceDrain(
      "charts",
      { cluster, namespaces: tenantNamespaces },
      { dependsOn: inTenants },
    );
  scaledObjects.declare(cluster, [...before, ...inTenants]);
  const outputs: Inputs<StackOutputs> = {
    kubeconfig: cluster.kubeconfig,
    context: cluster.context,
    platform: profile.platform,
    kubernetesVersion: profile.kubernetesVersion,
    keda: keda.output,
    capabilities: profile.capabilities,
    pools: summarisePools(profile.pools),
    tenants: tenants.output,
    azure: cluster.azure,
    expiresAt,
    ...kueue.outputs,
  };
  new HandOver("hand-over", {
    outputs,
    suite: suiteOf(spec, profile, secretSections().includes("suite")),
  });
  guard(cluster);
  return outputs;
}
