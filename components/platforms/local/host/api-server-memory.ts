// Has a new API server give back the memory that it needed only to start.
import { setTimeout as sleep } from "node:timers/promises";
import { Connection } from "../../../../lib/kube/connection";
import type { ControlPlane } from "./control-plane";

export async function collectGarbage(
  { kubeconfig }: ControlPlane,
  signal: AbortSignal,
): Promise<void> {
  const connection = new Connection(kubeconfig);
  await connection.text("HEAD", "/debug/pprof/heap", { query: { gc: "1" }, signal });
}

/**
 * Frees what starting left on the API server's heap, which Go would keep for some minutes. The first
 * collection finds the garbage, and only the second lets its pages go. Both go on if we stop waiting.
 */
export async function trimHeap(plane: ControlPlane): Promise<void> {
  const signal = AbortSignal.timeout(200);
  await Promise.allSettled([
    collectGarbage(plane, signal),
    sleep(50).then(() => collectGarbage(plane, signal)),
  ]);
}
