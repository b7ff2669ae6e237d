// Pulumi needs as long to reach its first resource as an API server needs to start, so for a new stack
// the two run side by side. The cluster's resource then claims what was started for it.
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { readRecord, writeRecord } from "../../../../lib/host/files";
import { waitUntil } from "../../../../lib/kube/wait";
import {
  deadProcesses,
  launchStore,
  removeControlPlane,
  type ControlPlane,
  type ControlPlaneSpec,
} from "./control-plane";

interface Offer {
  spec: ControlPlaneSpec;
  plane: ControlPlane;
}

const OPENAPI_AS_PROTOBUF = "application/com.github.proto-openapi.spec.v2@v1.0+protobuf";

const offerFile = (folder: string): string => path.join(folder, "unclaimed.json");

/** The API server writes its schema when first asked, and the Kubernetes provider will wait for that. */
async function askForSchema({ kubeconfig }: ControlPlane, signal: AbortSignal): Promise<void> {
  const { Connection } = await import("../../../../lib/kube/connection");
  const connection = new Connection(kubeconfig);
  const headers = { accept: OPENAPI_AS_PROTOBUF };
  const obstacle = async (): Promise<undefined> => {
    signal.throwIfAborted();
    await connection.text("HEAD", "/openapi/v2", { headers, signal });
  };
  await waitUntil("the API server's schema", obstacle, { timeoutMs: 60_000 });
}

const ignore = (): undefined => undefined;

/**
 * Launches a cluster, unless its folder is in use. It never fails: the resource would try again, and
 * report why.
 *
 * @returns What to call when Pulumi has ended. It removes the cluster if nothing has claimed it.
 */
export async function giveHeadStart(
  spec: ControlPlaneSpec,
): Promise<(() => Promise<void>) | undefined> {
  const { folder } = spec;
  if (existsSync(folder)) return undefined;
  try {
    const plane = await launchStore(spec);
    await writeRecord(offerFile(folder), { spec, plane } satisfies Offer);
    // Loaded only now, so that it overlaps with the API server's start.
    const { collectGarbage, trimHeap } = await import("./api-server-memory");
    const over = new AbortController();
    askForSchema(plane, over.signal)
      .then(() => collectGarbage(plane, over.signal))
      .catch(ignore);
    return () => {
      over.abort();
      const isClaimed = !existsSync(offerFile(folder));
      return isClaimed ? trimHeap(plane) : removeControlPlane(folder);
    };
  } catch {
    await removeControlPlane(folder);
    return undefined;
  }
}

/** The cluster that was launched ahead for this very spec, if it lives. It is given out only once. */
export async function claimHeadStart(spec: ControlPlaneSpec): Promise<ControlPlane | undefined> {
  const offer = await readRecord<Offer>(offerFile(spec.folder));
  await rm(offerFile(spec.folder), { force: true });
  // Only kwok needs to know that, and it has not started yet.
  const nodeMetrics = undefined;
  if (!offer || !isDeepStrictEqual({ ...offer.spec, nodeMetrics }, { ...spec, nodeMetrics }))
    return undefined;
  return (await deadProcesses(spec)).store.length === 0 ? offer.plane : undefined;
}
