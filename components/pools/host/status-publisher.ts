import { stringify } from "yaml";
import type { KubeClient } from "../../../lib/kube/client";
import type { KubeObject } from "../../../lib/model/kube-object";
import {
  goTime,
  LAST_UPDATED_ANNOTATION,
  STATUS_CONFIG_MAP,
  StatusTimeline,
  type Status,
} from "../model/scaling/status";

/** Tells our ConfigMap from that of a real autoscaler, which a suite may run on the same cluster. */
const WRITER_LABEL = "scalebed.dev/pool-emulator";
const [SHORTEST_GAP_MS, LONGEST_GAP_MS] = [500, 10_000];

function isOurs({ metadata }: KubeObject): boolean {
  return metadata.labels?.[WRITER_LABEL] !== undefined;
}

/** Keeps the autoscaler's status ConfigMap: soon after each change, and as a heartbeat between. */
export class StatusPublisher {
  private readonly timeline = new StatusTimeline();
  private last = { text: "", at: -Infinity };
  private writing = false;

  constructor(private readonly client: KubeClient) {}

  /** Call it often. It writes only when a write is due. */
  async offer(status: Status, now: number): Promise<void> {
    const text = JSON.stringify(status);
    const gap = text === this.last.text ? LONGEST_GAP_MS : SHORTEST_GAP_MS;
    if (this.writing || now - this.last.at < gap) return;
    this.last = { text, at: now };
    this.writing = true;
    try {
      await this.write(status);
    } finally {
      this.writing = false;
    }
  }

  private async write(status: Status): Promise<void> {
    const present = await this.client.get(STATUS_CONFIG_MAP);
    if (present && !isOurs(present)) return;
    const { apiVersion, kind, name, namespace } = STATUS_CONFIG_MAP;
    const time = new Date();
    await this.client.apply({
      apiVersion,
      kind,
      metadata: {
        name,
        namespace,
        labels: { [WRITER_LABEL]: "true" },
        annotations: { [LAST_UPDATED_ANNOTATION]: goTime(time) },
      },
      // Go reads YAML 1.1, in which a pool named "no" must be quoted.
      data: {
        status: stringify(this.timeline.stamp(status, time), { version: "1.1", lineWidth: 0 }),
      },
    });
  }
}

/** Removes the ConfigMap, as the autoscaler does when it stops. */
export async function withdrawStatus(client: KubeClient): Promise<void> {
  const present = await client.get(STATUS_CONFIG_MAP);
  if (present && isOurs(present)) await client.delete(STATUS_CONFIG_MAP, present.metadata.uid);
}
