import type { Finding } from "../core/model/health";
import { describeObject } from "../../lib/model/kube-object";
import { ownerSelector, type Owner } from "../core/model/marks";
import { SCALED_OBJECT } from "./model/scaled-objects";
import type { KubeClient } from "../../lib/kube/client";
import { verdictOn } from "./live/verdict";

/** KEDA's objections to the stack's ScaledObjects and ScaledJobs, those of its charts too. */
export async function checkScalers(client: KubeClient, owner: Owner): Promise<Finding[]> {
  const labelSelector = ownerSelector(owner);
  const scalers = await Promise.all(
    ["ScaledObject", "ScaledJob"].map((kind) =>
      client.list({ ...SCALED_OBJECT, kind, labelSelector }),
    ),
  );
  const findings = scalers.flat().map(async (scaler): Promise<Finding[]> => {
    const { is, reason } = await verdictOn(client, scaler);
    if (is === "ready") return [];
    const subject = describeObject(scaler);
    return is === "invalid"
      ? [{ subject, status: "failed", message: `KEDA rejects it: ${reason}` }]
      : [{ subject, status: "warning", message: `It is not ready: ${reason}` }];
  });
  return (await Promise.all(findings)).flat();
}
