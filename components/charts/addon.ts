import type { Addon } from "../core/addon";
import type { StackBase } from "../core/model/stack";
import type { Releases } from "./model/args";
import { releaseFaults } from "./model/rules";
import { chartsSection, manifestsSection } from "./schema";

export interface ChartsStack extends StackBase, Releases {
  tenants: Record<string, StackBase["tenants"][string] & Pick<Releases, "charts">>;
}

export const charts = {
  name: "charts",
  title: "Charts",
  sections: {
    charts: chartsSection.optional().describe("Helm charts to install, by name."),
    manifests: manifestsSection.optional().describe("Plain manifests to apply, by name."),
  },

  faults: (spec) => releaseFaults(spec),
  tools: (spec) =>
    [spec, ...Object.values(spec.tenants)].some(({ charts = {} }) => Object.keys(charts).length > 0)
      ? ["helm"]
      : [],

  plan: async (spec, context) => (await import("./stack")).planStackCharts(spec, context),
} satisfies Addon<ChartsStack>;
