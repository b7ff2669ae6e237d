import { parse } from "yaml";
import { z } from "zod";
import type { KubeClient } from "../../../lib/kube/client";
import { ScalebedError } from "../../../lib/model/errors";
import type { KubeObject } from "../../../lib/model/kube-object";
import { STATUS_CONFIG_MAP } from "../model/scaling/status";

export interface NodeGroupStatus {
  name: string;
  min: number;
  max: number;
  /** How many nodes the group has or has ordered. */
  target: number;
  ready: number;
  healthy: boolean;
  /** Such as `NoActivity`, `InProgress` or `Backoff`. */
  scaleUp: string;
  /** Why the group's last node failed to come, while the group may not grow. */
  backoff?: string;
}

/** What a cluster autoscaler, or the pool emulator, last said of itself. */
export interface AutoscalerStatus {
  /** Both report every 10 s by default, so an old time means one that has stopped. */
  time: Date;
  /** False while it is initialising. */
  running: boolean;
  groups: NodeGroupStatus[];
}

// Go leaves out a field that is zero or empty.
const count = z.number().default(0);

const nodeGroup = z
  .object({
    name: z.string(),
    health: z.object({
      status: z.string(),
      cloudProviderTarget: count,
      minSize: count,
      maxSize: count,
      nodeCounts: z.object({ registered: z.object({ ready: count }).prefault({}) }).prefault({}),
    }),
    scaleUp: z
      .object({
        status: z.string().default("NoActivity"),
        backoffInfo: z.object({ errorMessage: z.string().optional() }).optional(),
      })
      .prefault({}),
  })
  .transform(({ name, health, scaleUp }) => ({
    name,
    min: health.minSize,
    max: health.maxSize,
    target: health.cloudProviderTarget,
    ready: health.nodeCounts.registered.ready,
    healthy: health.status === "Healthy",
    scaleUp: scaleUp.status,
    backoff: scaleUp.backoffInfo?.errorMessage,
  }));

const status = z.object({
  time: z
    .string()
    .transform((text) => new Date(text.replace(/^(\S+) (\S+) ([+-]\d\d)(\d\d).*/, "$1T$2$3:$4")))
    .pipe(z.date()),
  autoscalerStatus: z.string(),
  nodeGroups: z.array(nodeGroup).default([]),
});

function valueOf(text: string): unknown {
  try {
    return parse(text, { logLevel: "error" });
  } catch {
    return undefined;
  }
}

/** Undefined when the text is not the YAML that the autoscaler has written since 1.30. */
export function parseAutoscalerStatus(text: string): AutoscalerStatus | undefined {
  const { data } = status.safeParse(valueOf(text));
  return (
    data && {
      time: data.time,
      running: data.autoscalerStatus === "Running",
      groups: data.nodeGroups,
    }
  );
}

/** Undefined when no autoscaler reports in the namespace. */
export async function readAutoscalerStatus(
  client: KubeClient,
  namespace: string = STATUS_CONFIG_MAP.namespace,
): Promise<AutoscalerStatus | undefined> {
  const ref = { ...STATUS_CONFIG_MAP, namespace };
  const configMap = await client.get<KubeObject & { data?: { status?: string } }>(ref);
  if (!configMap) return undefined;
  const parsed = parseAutoscalerStatus(configMap.data?.status ?? "");
  if (parsed) return parsed;
  throw new ScalebedError(
    `ConfigMap ${namespace}/${ref.name} is not in the format of cluster autoscaler 1.30 and later.`,
  );
}
