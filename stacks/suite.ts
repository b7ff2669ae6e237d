import { isStanding, type ClusterProfile } from "../lib/model/cluster-profile";
import type { Suite } from "../lib/model/suites/suite";
import type { StackSpec } from "./schema";

/** The section, and what its presets must know of the cluster beyond the outputs. */
export function suiteOf({ suite, pr }: StackSpec, profile: ClusterProfile, secret: boolean): Suite {
  return { ...suite, pr, secret, openShift: profile.openShift, standing: isStanding(profile) };
}
