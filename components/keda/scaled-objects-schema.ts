import { z } from "zod";
import { dnsLabel, flag, freeForm, oneOf, section, text, wholeNumber } from "../core/schema";

const replicas = wholeNumber(0, 100_000);
const seconds = wholeNumber(0, 86_400);

const trigger = section({
  type: text.describe("The scaler, such as prometheus or cron."),
  name: text.optional().describe("Names the trigger."),
  metadata: z.record(z.string(), text).describe("The scaler's settings."),
  metricType: oneOf(["AverageValue", "Value", "Utilization"]).optional().describe("As in KEDA."),
  useCachedMetrics: flag.optional().describe("As in KEDA."),
  authenticationRef: freeForm.optional().describe("As in KEDA."),
});

export const scaledObjectsSection = z.record(
  dnsLabel,
  section({
    namespace: text
      .optional()
      .describe("A key of the tenant's namespaces. Default: the home namespace."),
    adoptHpa: text.optional().describe("The name of an HPA to take over."),
    scaleTargetRef: section({
      name: text.describe("The workload's name."),
      kind: text.optional().describe("Default: Deployment."),
      apiVersion: text.optional().describe("Default: apps/v1."),
    })
      .optional()
      .describe("What is scaled. Default: the Deployment of the same name."),
    triggers: z.array(trigger).min(1, "must have a trigger").describe("What it scales on."),
    minReplicaCount: replicas.optional().describe("Default: the adopted HPA's, and otherwise 0."),
    maxReplicaCount: replicas.optional().describe("Default: the adopted HPA's, and otherwise 100."),
    pollingInterval: seconds.optional().describe("Seconds between two looks at the triggers."),
    cooldownPeriod: seconds.optional().describe("Seconds of idleness before scaling to 0."),
    advanced: freeForm.optional().describe("As in KEDA."),
    fallback: freeForm.optional().describe("As in KEDA."),
  }),
);
