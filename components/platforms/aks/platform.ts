import { z } from "zod";
import { AKS_KEDA, AKS_KUBERNETES, AUTOSCALER_MODES } from "./model/settings";
import { aksFaults, aksWarnings } from "./model/rules";
import { DEFAULT_VM_SIZE } from "../azure/model/vm-sizes";
import { blankAzureOutput } from "../../core/model/outputs";
import { azureClusterKeys, azurePoolKeys, vmSize, zones } from "../azure/schema";
import { scaleDownAfter } from "../../pools/cluster-schema";
import { poolsOf } from "../../pools/schema";
import {
  dnsLabel,
  exactVersion,
  flag,
  freeForm,
  minorVersion,
  oneOf,
  section,
  sha256,
  text,
  wholeNumber,
} from "../../core/schema";
import type { Platform } from "../../core/platform";

const addonChartKeys = {
  chart: text.optional().describe("A chart to use in place of the pinned one."),
  version: exactVersion.optional().describe("That chart's version."),
  digest: sha256.optional().describe("That chart's sha256. A remote chart needs one."),
  values: freeForm.optional().describe("Helm values, merged over ours."),
};

export const aksSection = section({
  platform: z.literal("aks").describe("Azure Kubernetes Service."),
  ...azureClusterKeys,
  nodeResourceGroup: text
    .optional()
    .describe(
      "The group that AKS creates for the machines. Default: the cluster's name and -nodes.",
    ),
  kubernetesVersion: minorVersion.default(AKS_KUBERNETES).describe("The Kubernetes minor version."),
  scaleDownAfter,
  pools: poolsOf(section(azurePoolKeys)),
  systemPool: section({
    vmSize: vmSize.default(DEFAULT_VM_SIZE).describe("At least 4 vCPUs, and not of the B series."),
    count: wholeNumber(0, 1000).default(2).describe("Its nodes: at least 2."),
    zones: zones.default([]).describe("Availability zones. Default: none."),
    taint: flag.default(true).describe("Keep away all pods but add-ons."),
  })
    .prefault({})
    .describe("The fixed pool that holds the add-ons. It cannot be changed later."),
  autoscaler: section({
    mode: oneOf(AUTOSCALER_MODES)
      .default("managed")
      .describe(
        "Who scales the pools: AKS, an autoscaler that the stack installs, or one that you install.",
      ),
    image: text.optional().describe("For self-hosted. Default: the release for this Kubernetes."),
    extraArgs: z
      .record(z.string(), text)
      .optional()
      .describe("For self-hosted: flags, without their dashes."),
    namespace: dnsLabel
      .optional()
      .describe("Where it runs. Default: kube-system, or default for identity-only."),
    serviceAccount: dnsLabel
      .optional()
      .describe("The account that may use the identity. Default: cluster-autoscaler."),
    ...addonChartKeys,
  })
    .prefault({})
    .describe("The cluster autoscaler."),
  devicePlugin: section(addonChartKeys)
    .optional()
    .describe("Changes to NVIDIA's device plugin, which GPU pools get."),
});

export const aks: Platform<z.output<typeof aksSection>> = {
  createsCluster: true,
  outlivesMachine: true,
  refreshBeforeUpdate: true,
  keda: { version: AKS_KEDA, source: "chart" },
  azureKeys: ({ autoscaler }) => blankAzureOutput({ hasIdentity: autoscaler.mode !== "managed" }),

  faults: aksFaults,
  warnings: aksWarnings,

  tools: ({ autoscaler, pools }) =>
    autoscaler.mode === "self-hosted" || Object.values(pools).some(({ gpu }) => gpu)
      ? ["helm"]
      : [],

  async plan(name, args, { pr }) {
    const { AksCluster } = await import("../../azure");
    const { secretSections } = await import("../../../program/config");
    const plan = await AksCluster.plan(name, args, {
      pr,
      secretValues: secretSections().includes(name === "cluster" ? "cluster" : "kueue"),
    });
    return {
      profile: plan.profile,
      declare: (expiresAt) => new AksCluster(name, { plan, expiresAt }),
    };
  },
};
