import { exactVersion, section, textThat } from "../../core/schema";
import { poolsOf, scaleDownAfter } from "../../pools/schema";
import { azurePoolKeys } from "../azure/schema";
import { GPU_OPERATOR_VERSION } from "./model/gpu-operators";

const imageField = textThat((value) => /^\w[\w.-]*$/.test(value), "letters, digits, _, . and -");

/** The keys of a cluster whose pools are MachineSets. Rules that span them are `machinePoolFaults`. */
export const machineSetKeys = {
  scaleDownAfter,
  pools: poolsOf(
    section({
      ...azurePoolKeys,
      image: section({
        sku: imageField.describe("A SKU of the same publisher and offer as the workers' image."),
        version: imageField.optional().describe("Default: that of the workers' image."),
      })
        .optional()
        .describe("Another marketplace image, for a size that needs Generation 2."),
    }),
  ),
  gpuOperatorVersion: exactVersion
    .optional()
    .describe(`The NVIDIA GPU operator that GPU pools install. Default: ${GPU_OPERATOR_VERSION}.`),
};
