import { z } from "zod";
import { isImageReference } from "../platforms/kind/model/images";
import { DEFAULT_FRAMEWORKS, FRAMEWORK_NAMES } from "./model/frameworks";
import { KUEUE_VERSION, MAX_WORKERS, WIRINGS } from "./model/settings";
import { isLabelKey } from "../../lib/model/names";
import { clusterSection } from "../../program/platforms";
import { dnsLabel, exactVersion, freeForm, oneOf, section, spelt, textThat } from "../core/schema";

/** With the GPUs' names and those that are always there, a ClusterQueue takes no more. */
const MAX_RESOURCES = 50;

const quantity = spelt(
  (value) => (/^\d{1,9}(\.\d{1,3})?(m|[kMGT]|[KMGT]i)?$/.test(value) ? value : undefined),
  "a Kubernetes quantity, such as 4, 500m or 16Gi",
);

const quota = z
  .record(textThat(isLabelKey, "a resource, such as cpu or nvidia.com/gpu"), quantity)
  .refine(
    (given) => Object.keys(given).length <= MAX_RESOURCES,
    `must have at most ${MAX_RESOURCES} resources`,
  )
  .optional();

const worker = section({
  cluster: clusterSection.describe("Its cluster: local, kind, aks or existing."),
  quota: quota.describe(
    "What its queue admits at once. Default: its pools' GPUs, and no other limit.",
  ),
  server: textThat(
    (value) => /^https:\/\/[^\s@]+$/.test(value) && URL.canParse(value),
    "a URL, such as https://10.0.0.4:6443",
  )
    .optional()
    .describe("For existing: its API server as the manager reaches it. Default: found."),
});

export const kueueSection = section({
  version: exactVersion.default(KUEUE_VERSION).describe("The release of Kueue."),
  frameworks: z
    .array(oneOf(FRAMEWORK_NAMES))
    .default(DEFAULT_FRAMEWORKS)
    .describe("What Kueue queues. Their CRDs and the manager's rights on workers follow."),
  image: textThat(isImageReference, "an image, such as kueue:dev")
    .optional()
    .describe("The controller's image, where pods execute. Default: the release's."),
  config: freeForm.optional().describe("Merged over Kueue's Configuration, on every cluster."),
  wiring: oneOf(WIRINGS)
    .default("full")
    .describe("none leaves queues, accounts and links to your suite."),
  namespaces: z
    .array(dnsLabel)
    .default(["default"])
    .describe("These and the tenants' namespaces get a LocalQueue on every cluster."),
  quota: quota.describe(
    "What the manager's queue admits at once. Default: the sum of its workers'.",
  ),
  workers: z
    .record(dnsLabel, worker)
    .refine(
      (given) => Object.keys(given).length <= MAX_WORKERS,
      `must have at most ${MAX_WORKERS} workers`,
    )
    .default({})
    .describe("MultiKueue's workers, by name. The stack's own cluster is their manager."),
});

export type KueueSection = z.output<typeof kueueSection>;
