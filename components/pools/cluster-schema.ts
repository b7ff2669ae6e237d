import { z } from "zod";
import { DEFAULT_KUBERNETES_VERSION } from "./model/emulated-cluster";
import { DEFAULT_SCALE_DOWN_AFTER } from "./model/pools";
import { poolKeys, poolsOf } from "./schema";
import { dnsLabel, duration, flag, minorVersion, section, textThat } from "../core/schema";

export const scaleDownAfter = duration
  .default(DEFAULT_SCALE_DOWN_AFTER)
  .describe("How long an empty pool node lives.");

/** The keys that the platforms on this machine share. */
export const emulatedClusterKeys = {
  name: dnsLabel
    .optional()
    .describe("The cluster's name. Default: made from the project and stack."),
  kubernetesVersion: minorVersion
    .default(DEFAULT_KUBERNETES_VERSION)
    .describe("The Kubernetes minor version."),
  featureGates: z
    .record(
      textThat(
        (name) => /^[A-Z][A-Za-z0-9]*$/.test(name),
        "a feature gate, such as HPAScaleToZero",
      ),
      flag,
    )
    .default({})
    .describe("Kubernetes feature gates. HPAScaleToZero is on unless turned off here."),
  scaleDownAfter,
  pools: poolsOf(section(poolKeys)),
};
