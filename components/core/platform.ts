import type * as pulumi from "@pulumi/pulumi";
import type { Cluster } from "./cluster";
import type { ToolRequest } from "../../lib/host/tools";
import type { ClusterProfile } from "./model/cluster-profile";
import type { Fault } from "../../lib/model/errors";
import type { ExistingClusterArgs } from "../platforms/existing/model/args";
import type { KedaSource } from "../keda/model/versions";
import type { Owner } from "./model/marks";
import type { AzureOutput } from "./model/outputs";
import type { KedaSection } from "../keda/schema";

/** The stack that is being planned. */
export interface StackContext {
  owner: Owner;
  /** The pull request's number, when this is a pull request's stack. */
  pr?: number;
}

/** A cluster that has passed every check, and has no resources yet. */
export interface ClusterPlan {
  profile: ClusterProfile;
  declare(
    expiresAt?: pulumi.Input<string | undefined>,
  ): Cluster & { azure?: pulumi.Output<AzureOutput> };
}

/**
 * All that the rest of the program knows about one value of `cluster.platform`. A platform's file
 * imports its component lazily, so that checking a stack file loads neither Pulumi nor a cloud SDK.
 */
export interface Platform<Section> {
  /** Whether the stack creates the cluster, and so destroys it. */
  createsCluster: boolean;
  /** Whether what the stack makes lives on after the machine that made it is gone. */
  outlivesMachine: boolean;
  /** Whether pods execute nothing, so that add-ons need their programs on this machine. */
  addonsOnHost?: boolean;
  /** Whether an update must start with a refresh, because the cloud changes what Pulumi sends back. */
  refreshBeforeUpdate?: boolean;
  /** Where these are left out, they follow from what the live cluster turns out to be. */
  keda: { version?: string; source?: KedaSource };
  /** Why a MultiKueue worker cannot be on this platform. */
  whyNoWorker?: string;

  /** How to reach the cluster, where it is there without the stack. */
  standing?(section: Section): ExistingClusterArgs;
  /** The `azure` output that the cluster will have. Only its keys matter. */
  azureKeys?(section: Section): AzureOutput;

  /** Rules beyond the schema that need no I/O. Paths start inside the cluster's section. */
  faults?(section: Section, keda?: KedaSection): Fault[];
  /** What is allowed but likely to disappoint. */
  warnings?(section: Section): string[];
  /** The programs that the cluster needs on this machine. */
  tools(section: Section): ToolRequest[];
  /**
   * Looks at this machine or the cloud, and refuses what cannot work. It changes nothing.
   *
   * @param name The cluster's name within the stack: `cluster`, or that of a MultiKueue worker.
   */
  plan(name: string, section: Section, context: StackContext): Promise<ClusterPlan>;
  /**
   * Starts a new stack's cluster ahead of its resource, while Pulumi itself is starting.
   *
   * @returns What to call when Pulumi has ended. It removes the cluster if no resource took it over.
   */
  headStart?(
    name: string,
    section: Section,
    owner: Owner,
  ): Promise<(() => Promise<void>) | undefined>;
  /** Removes what a killed run left of a cluster in `folder`, from the records there alone. */
  removeLeftovers?(folder: string): Promise<void>;
}
