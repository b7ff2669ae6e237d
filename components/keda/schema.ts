import type { z } from "zod";
import { dnsLabel, exactVersion, freeForm, oneOf, section, sha256 } from "../core/schema";

export const kedaSection = section({
  mode: oneOf(["install", "existing", "auto", "none"])
    .optional()
    .describe("Default: install where the stack creates the cluster, and existing elsewhere."),
  version: exactVersion.optional().describe("Default: one that suits the platform."),
  namespace: dnsLabel
    .optional()
    .describe("Default: keda-system, or openshift-keda for the operator."),
  source: oneOf(["chart", "module", "operator"])
    .optional()
    .describe(
      "Default: module on local unless version names another, operator on OpenShift, and chart elsewhere.",
    ),
  values: freeForm.optional().describe("Helm values, merged over ours. For source: chart."),
  digest: sha256
    .optional()
    .describe("The chart's sha256, for a version that Scalebed does not know."),
});

export type KedaSection = z.output<typeof kedaSection>;
