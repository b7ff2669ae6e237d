import { releaseFaults } from "../../lib/model/charts/rules";
import { faultsUnder, type Fault } from "../../lib/model/errors";
import { kedaSectionFaults, kedaWarnings, kedaWithDefaults } from "./keda";
import { kueueSectionFaults, kueueWarnings } from "./kueue";
import { platformOf } from "../platforms";
import { scaledObjectFaults } from "./scaled-objects";
import type { StackSpec } from "../schema";
import { suiteFaults } from "./suite";
import { tenantsSectionFaults } from "./tenants";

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
