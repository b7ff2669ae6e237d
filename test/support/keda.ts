import { metricsObstacle } from "../../components/keda/live/probes";
import { KEDA_PARTS, kedaProcesses } from "../../components/keda/model/host-processes";
import {
  calledServices,
  moduleRelease,
  type KedaPart,
} from "../../components/keda/model/manifests";
import { startAddonProcesses } from "../../components/processes/host/addon-processes";
import type { HostEndpoints } from "../../components/processes/model/host-process";
import {
  hostOf,
  routedToHost,
  serviceCallsOf,
} from "../../components/processes/model/service-routes";
import { lifecycle as hostEndpoints } from "../../components/processes/resources/host-endpoints";
import { Daemons } from "../../lib/host/daemons";
import { moduleManifests } from "../../lib/host/module-manifests";
import { refOf } from "../../lib/kube/client";
import { waitUntil } from "../../lib/kube/wait";
import { KEDA_MODULE_VERSION, KEDA_PROGRAMS } from "../../lib/model/versions";
import type { TestCluster } from "./control-plane";
import { profileWith } from "./mocks";

/**
 * Installs the real KEDA as somebody else would: without Pulumi and without our marks. The namespace
 * must exist. Returns the function that uninstalls it.
 */
export async function runKeda(
  { client, folder, kubeconfig }: Pick<TestCluster, "client" | "folder" | "kubeconfig">,
  namespace: string,
): Promise<() => Promise<void>> {
  const objects = moduleRelease(
    await moduleManifests("keda", "default"),
    { version: KEDA_MODULE_VERSION, namespace },
    profileWith({ addonPlacement: { nodeSelector: {}, tolerations: [] } }),
  );
  const { adapter, webhooks } = calledServices(objects);
  const spec = {
    folder,
    addon: "keda",
    ports: KEDA_PARTS,
    hosts: [adapter, webhooks!].map(hostOf),
  };
  const endpoints = (await hostEndpoints.create(spec)) as HostEndpoints<KedaPart>;
  const ports = {
    [adapter.name]: endpoints.ports.adapter,
    [webhooks!.name]: endpoints.ports.webhooks,
  };
  const routed = routedToHost(objects, ports, endpoints.caBundle);
  const entries = routed.filter((object) => serviceCallsOf(object).length > 0);
  const rest = routed.filter((object) => !entries.includes(object));

  for (const object of rest) await client.apply(object);
  await startAddonProcesses(folder, kubeconfig, kedaProcesses(objects, namespace, endpoints));
  for (const object of entries) await client.apply(object);
  await waitUntil("KEDA", () => metricsObstacle(client, namespace), { timeoutMs: 180_000 });

  return async () => {
    for (const object of [...entries, ...rest]) await client.delete(refOf(object));
    for (const program of KEDA_PROGRAMS) await new Daemons(folder).stop(program);
    await hostEndpoints.delete!(spec, endpoints);
  };
}
