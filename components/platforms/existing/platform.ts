import type { z } from "zod";
import type { Platform } from "../../core/platform";
import { STATUS_CONFIG_MAP } from "../../pools/model";
import { MACHINE_API_NAMESPACE, replacesMachineSet } from "../openshift/model";
import { existingClusterFaults } from "./model/args";
import { existingSection } from "./schema";

export const existing: Platform<z.output<typeof existingSection>> = {
  createsCluster: false,
  outlivesMachine: true,
  standing: (section) => section,
  autoscalerNamespaces: () => [STATUS_CONFIG_MAP.namespace, MACHINE_API_NAMESPACE],
  needsSupervision: replacesMachineSet,

  faults: existingClusterFaults,
  tools: () => [],

  async plan(name, args, { pr }) {
    const { ExistingCluster } = await import(".");
    const plan = await ExistingCluster.plan(name, args, { pr });
    return {
      profile: plan.profile,
      declare: () => ({ cluster: new ExistingCluster(name, { plan }) }),
    };
  },
};
