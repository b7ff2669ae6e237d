import type { z } from "zod";
import { clusterSection } from "./platforms";
import { chartsSection, manifestsSection } from "../components/charts/schema";
import { kedaSection } from "../components/keda/schema";
import { suiteSection } from "../components/suites/schema";
import { kueueSection } from "../components/kueue/schema";
import { tenantsSection } from "../components/tenants/schema";
import { duration, section, wholeNumber } from "../components/core/schema";

/** The `scalebed:` keys of a stack file, without that prefix. */
export const stackSchema = section({
  cluster: clusterSection.describe("The cluster and its node pools."),
  keda: kedaSection.prefault({}).describe("Which KEDA, and who installs it."),
  kueue: kueueSection.optional().describe("Kueue and its queues. With workers, MultiKueue."),
  tenants: tenantsSection.default({}).describe("Shares of the cluster, by name."),
  charts: chartsSection.optional().describe("Helm charts to install, by name."),
  manifests: manifestsSection.optional().describe("Plain manifests to apply, by name."),
  suite: suiteSection.optional().describe("The variables that a test suite reads."),
  ttl: duration.optional().describe("How long the stack lives before a sweep removes it."),
  pr: wholeNumber(1, Number.MAX_SAFE_INTEGER).optional().describe("Set by --pr."),
});

export type StackSpec = z.output<typeof stackSchema>;
