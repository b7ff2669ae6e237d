import { metricsObstacle } from "../../components/keda/live/probes";
import { kedaProcesses } from "../../components/keda/model/host-processes";
import { moduleRelease, serviceHosts, type KedaPart } from "../../components/keda/model/manifests";
import { serviceCallsOf, withCaBundle } from "../../components/processes/model/services";
import { lifecycle as hostEndpoints } from "../../components/processes/resources/host-endpoints";
import { lifecycle as hostProcesses } from "../../components/processes/resources/host-processes";
import { moduleManifests } from "../../lib/host/module-manifests";
import { refOf } from "../../lib/kube/client";
import { waitUntil } from "../../lib/kube/wait";
import { KEDA_MODULE_VERSION } from "../../lib/model/versions";
import type { TestCluster } from "./control-plane";
import { profileWith } from "./mocks";

/**
 * Installs the real KEDA as somebody else would: without Pulumi and without our marks. The namespace
 * and a node must exist. Returns the function that uninstalls it.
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
  const certificate = { folder, addon: "keda", hosts: serviceHosts(objects, namespace) };
  const made = await hostEndpoints.create(certificate);
  const entries = objects.filter((object) => serviceCallsOf(object).length > 0);
  const rest = objects.filter((object) => !entries.includes(object));
  const programOf = (part: KedaPart) => ({ tool: `keda-${part}` as const });
  const processes = kedaProcesses(objects, { namespace, ...made, programOf });
  const spec = { folder, kubeconfig, processes, revision: [] };

  for (const object of rest) await client.apply(object);
  const started = await hostProcesses.create(spec);
  for (const object of entries) await client.apply(withCaBundle(object, made.caBundle));
  await waitUntil("KEDA", () => metricsObstacle(client, namespace), { timeoutMs: 180_000 });

  return async () => {
    for (const object of [...entries, ...rest]) await client.delete(refOf(object));
    await hostProcesses.delete!(spec, started);
    await hostEndpoints.delete!(certificate, made);
  };
}
