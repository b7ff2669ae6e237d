import type { ToolRequest } from "../lib/host/tools";
import { KEDA_PROGRAMS } from "../components/keda/model/host-processes";
import { crdFilesOf } from "../components/kueue/model/frameworks";
import { frameworksOf } from "../components/kueue/model/settings";
import { clustersOf } from "./clusters";
import { platformOf } from "./platforms";
import type { StackSpec } from "./schema";

function kedaTools({ cluster, keda }: StackSpec): ToolRequest[] {
  if (keda.mode === "none" || keda.mode === "existing") return [];
  return [
    ...(platformOf(cluster).addonsOnHost ? KEDA_PROGRAMS : []).map((program) => ({
      program,
      version: keda.version,
    })),
    ...(keda.source === "module" ? [{ manifests: "keda" } as const] : []),
    ...(keda.source === "chart" ? (["helm"] as const) : []),
  ];
}

function kueueTools(spec: StackSpec): ToolRequest[] {
  if (!spec.kueue) return [];
  const crds = crdFilesOf(frameworksOf(spec.kueue)).map(({ module }) => module);
  const binaries = clustersOf(spec).flatMap((cluster) => {
    const platform = platformOf(cluster);
    return [...platform.tools(cluster), ...(platform.addonsOnHost ? (["kueue"] as const) : [])];
  });
  return [...binaries, ...["kueue" as const, ...new Set(crds)].map((manifests) => ({ manifests }))];
}

/** The binaries and manifests that a stack needs on this machine, besides Pulumi itself. */
export function toolsFor(spec: StackSpec): ToolRequest[] {
  const hasCharts = [spec, ...Object.values(spec.tenants)].some(
    ({ charts = {} }) => Object.keys(charts).length > 0,
  );
  return [
    ...platformOf(spec.cluster).tools(spec.cluster),
    ...kedaTools(spec),
    ...kueueTools(spec),
    ...(hasCharts ? (["helm"] as const) : []),
  ];
}
