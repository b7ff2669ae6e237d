import { moduleManifests } from "../../../lib/host/module-manifests";
import { ensurePrograms } from "../../../lib/host/tools";
import type { ClusterProfile } from "../../../lib/model/cluster-profile";
import { mergeValues } from "../../../lib/model/json-merge";
import { KEDA_CHART_DIGESTS, kedaChartUrl } from "../../../lib/model/keda/versions";
import { KEDA_PROGRAMS } from "../../../lib/model/keda/host-processes";
import {
  chartValues,
  moduleRelease,
  withWebhookAnnotations,
} from "../../../lib/model/keda/manifests";
import type { KedaArgs } from "../../../lib/model/keda/settings";
import { isCrd } from "../../../lib/model/kinds";
import type { Manifest } from "../../../lib/model/kube-object";
import { withoutDescriptions, withoutPodSchemas } from "../../../lib/model/manifest-edits";
import { isOwnedBy } from "../../../lib/model/marks";
import { fitRestrictedScc } from "../../../lib/model/openshift/restricted-scc";
import { currentOwner } from "../../owner";

/** KEDA's objects, its namespace among them unless that is someone else's. */
export interface ManifestInstall {
  objects: Manifest[];
  /** The chart's values hold a secret. */
  secret: boolean;
}

type Settings = KedaArgs & { version: string; namespace: string };

const BUILT_IN_NAMESPACES = ["default", "kube-system", "kube-public", "kube-node-lease"];

async function render(
  profile: ClusterProfile,
  settings: Settings,
  secret: boolean,
): Promise<Manifest[]> {
  if (settings.source === "module") {
    return moduleRelease(await moduleManifests("keda", "default"), settings, profile);
  }
  const { renderChart } = await import("../../../lib/host/charts/render");
  const { version, namespace, digest = KEDA_CHART_DIGESTS[version] } = settings;
  const values = mergeValues(chartValues(profile), settings.values ?? {});
  const release = {
    chart: kedaChartUrl(version),
    version,
    digest,
    releaseName: "keda",
    namespace,
    values,
    secret,
  };
  return withoutDescriptions(await renderChart(release, profile));
}

/** Refuses objects that are someone else's, and says whether the namespace is. That one is only used. */
async function namespaceIsTheirs(
  kubeconfig: string,
  name: string,
  objects: Manifest[],
): Promise<boolean> {
  const { KubeClient } = await import("../../../lib/kube/client");
  const { refuseForeignObjects } = await import("../../../lib/kube/ownership");
  const client = new KubeClient(kubeconfig);
  const remedy = "They are left from another KEDA. Have their owner remove them, and try again.";
  await refuseForeignObjects(client, objects, currentOwner(), remedy);
  const namespace = await client.get({ apiVersion: "v1", kind: "Namespace", name });
  return namespace !== undefined && !isOwnedBy(namespace, currentOwner());
}

export async function planManifests(
  profile: ClusterProfile,
  settings: Settings,
  secret: boolean,
): Promise<ManifestInstall> {
  const { standingKubeconfig, capabilities, openShift } = profile;
  const { namespace: name } = settings;
  const rendered = withWebhookAnnotations(await render(profile, settings, secret), profile);
  const objects = (openShift ? fitRestrictedScc(rendered) : rendered).map((object) =>
    isCrd(object) && !capabilities.podsExecute ? withoutPodSchemas(object) : object,
  );
  const borrowed =
    standingKubeconfig === undefined
      ? BUILT_IN_NAMESPACES.includes(name)
      : await namespaceIsTheirs(standingKubeconfig, name, objects);
  if (!borrowed) objects.unshift({ apiVersion: "v1", kind: "Namespace", metadata: { name } });
  if (!capabilities.podsExecute) await ensurePrograms(KEDA_PROGRAMS);
  return { objects, secret };
}
