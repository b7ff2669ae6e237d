import { isStanding, type ClusterProfile } from "../core/model/cluster-profile";
import type { Suite } from "./model/suite";
import type { StackSpec } from "../../program/schema";

/** The section, and what its presets must know of the cluster beyond the outputs. */
export function suiteOf({ suite, pr }: StackSpec, profile: ClusterProfile, secret: boolean): Suite {
  return { ...suite, pr, secret, openShift: profile.openShift, standing: isStanding(profile) };
}
