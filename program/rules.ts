import { releaseFaults } from "../components/charts/model/rules";
import { faultsUnder, type Fault } from "../lib/model/errors";
import { kedaSectionFaults, kedaWarnings, kedaWithDefaults } from "../components/keda/rules";
import { kueueSectionFaults, kueueWarnings } from "../components/kueue/rules";
import { platformOf } from "./platforms";
import { scaledObjectFaults } from "../components/keda/scaled-objects-rules";
import type { StackSpec } from "./schema";
import { suiteFaults } from "../components/suites/rules";
import { tenantsSectionFaults } from "../components/tenants/rules";

/** Rules that span keys. They need no I/O, so `validate` applies them too. Paths start at a section. */
export function stackFaults(spec: StackSpec): Fault[] {
  return [
    ...faultsUnder(["cluster"], platformOf(spec.cluster).faults?.(spec.cluster, spec.keda) ?? []),
    ...faultsUnder(["keda"], kedaSectionFaults(spec)),
    ...kueueSectionFaults(spec),
    ...releaseFaults(spec),
    ...faultsUnder(["tenants"], [...tenantsSectionFaults(spec), ...scaledObjectFaults(spec)]),
    ...faultsUnder(["suite"], suiteFaults(spec)),
  ];
}

/** What is allowed but likely to disappoint. */
export function stackWarnings(spec: StackSpec): string[] {
  return [
    ...(platformOf(spec.cluster).warnings?.(spec.cluster) ?? []),
    ...kedaWarnings(spec),
    ...kueueWarnings(spec),
  ];
}

/** The spec with the defaults that depend on other keys filled in. */
export function withDefaults(spec: StackSpec): StackSpec {
  return { ...spec, keda: kedaWithDefaults(spec) };
}
