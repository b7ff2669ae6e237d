import type { z } from "zod";
import { mapValues } from "../../lib/model/json";
import type { Addon } from "../core/addon";
import type { ClusterSection } from "../core/model/stack";
import { crdFilesOf } from "./model/frameworks";
import { frameworksOf, KUEUE_NAMESPACE } from "./model/settings";
import {
  kueueSection,
  kueueSectionFaults,
  kueueWarnings,
  type KueueSection,
  type KueueStack,
} from "./schema";

type KueueAddon = Omit<Addon<KueueStack>, "sections"> & {
  sections: { kueue: z.ZodOptional<z.ZodType<KueueSection>> };
};

function workersOf({ kueue }: KueueStack): Record<string, ClusterSection> {
  return mapValues(kueue?.workers ?? {}, ({ cluster }) => cluster);
}

/** @param clusterSection The section of any platform, which a worker takes too. */
export const kueue = (clusterSection: z.ZodType<ClusterSection>): KueueAddon => ({
  name: "kueue",
  title: "Kueue",
  sections: {
    kueue: kueueSection(clusterSection)
      .optional()
      .describe("Kueue and its queues. With workers, MultiKueue."),
  },

  home: (spec) => spec.kueue && KUEUE_NAMESPACE,
  workers: workersOf,
  faults: kueueSectionFaults,
  warnings: kueueWarnings,
  outputKeys: (spec) =>
    spec.kueue
      ? { kueue: { version: "", namespace: "" }, workers: mapValues(workersOf(spec), () => "") }
      : {},

  tools(spec, platformOf) {
    if (!spec.kueue) return [];
    const clusters = [spec.cluster, ...Object.values(workersOf(spec))];
    const onHost = clusters.some((cluster) => platformOf(cluster).addonsOnHost);
    const crds = crdFilesOf(frameworksOf(spec.kueue)).map(({ module }) => module);
    const hasCharts = Object.values(spec.kueue.workers).some(
      ({ charts = {} }) => Object.keys(charts).length > 0,
    );
    return [
      ...(hasCharts ? (["helm"] as const) : []),
      ...(onHost && spec.kueue.program === undefined ? (["kueue"] as const) : []),
      ...(spec.kueue.manifests === undefined ? [{ manifests: "kueue" } as const] : []),
      ...[...new Set(crds)].map((manifests) => ({ manifests })),
    ];
  },

  plan: async (spec, context) =>
    spec.kueue && (await import("./stack")).planStackKueue(spec, spec.kueue, context),
  tenantGrant: async (...args) => (await import("./live/tenant-access")).queueRules(...args),

  installed: (outputs) => outputs.kueue,
  checks: async (_spec, { outputs }) => (await import("./health")).kueueChecks(outputs),
  lens: async () => (await import("./findings")).lens,
});
