import type { KubeClient } from "../../../lib/kube/client";
import { hasStatus } from "../../../lib/kube/errors";
import type { Owner } from "../model/marks";
import {
  deadOrigins,
  holderOf,
  isRenewed,
  leaseName,
  RUN_LEASES,
  type Fate,
  type Holder,
  type RunLease,
} from "../model/run-lease";

const COLLECTION = `/apis/${RUN_LEASES.apiVersion}/namespaces/${RUN_LEASES.namespace}/leases`;

/** Short enough for a holder to try several times before its lease lapses. */
const timeoutMs = 10_000;

/** The API server's time, to the second. Leases go by it, since the clocks of machines differ. */
export async function serverTime({ connection }: KubeClient): Promise<number> {
  const response = await connection.stream("GET", "/version", { timeoutMs });
  return Date.parse(response.resume().headers.date ?? "") || Date.now();
}

export async function readLease(client: KubeClient, owner: Owner): Promise<RunLease | undefined> {
  return client.connection
    .json<RunLease>("GET", `${COLLECTION}/${leaseName(owner)}`, { timeoutMs })
    .catch((error: unknown) => {
      if (hasStatus(error, 404)) return undefined;
      throw error;
    });
}

function overtaken(error: unknown): false {
  if (hasStatus(error, 404, 409)) return false;
  throw error;
}

/** Creates the lease, or replaces the version that it names. False when another write came first. */
export async function writeLease({ connection }: KubeClient, body: RunLease): Promise<boolean> {
  const { name, resourceVersion } = body.metadata;
  const [method, path] = resourceVersion ? ["PUT", `${COLLECTION}/${name}`] : ["POST", COLLECTION];
  return connection.text(method, path, { body, timeoutMs }).then(() => true, overtaken);
}

/** Deletes that version of the lease. False when another write came first. */
export async function deleteLease({ connection }: KubeClient, lease: RunLease): Promise<boolean> {
  const { name, uid, resourceVersion } = lease.metadata;
  const body = { preconditions: { uid, resourceVersion } };
  return connection
    .text("DELETE", `${COLLECTION}/${name}`, { body, timeoutMs })
    .then(() => true, overtaken);
}

/** Credentials that may not read the lease learn nothing from it. */
function forbidden(error: unknown): undefined {
  if (hasStatus(error, 403)) return undefined;
  throw error;
}

/** The holder of the stack's lease, if it is alive and we do not work under it. */
export async function liveHolder(
  client: KubeClient,
  owner: Owner,
  fateOf: (holder: Holder) => Fate,
): Promise<Holder | undefined> {
  const lease = await readLease(client, owner).catch(forbidden);
  const holder = lease && holderOf(lease);
  if (!holder) return undefined;
  const fate = fateOf(holder);
  const isRenewing = fate === "unknown" && isRenewed(lease, await serverTime(client));
  return fate === "alive" || isRenewing ? holder : undefined;
}

/**
 * The origins of this stack whose `run` is dead: the holder of a lapsed lease, and those that the
 * lease was taken over from. Without permission to read the lease, none is known to be dead.
 */
export async function abandonedOrigins(client: KubeClient, owner: Owner): Promise<string[]> {
  // The time comes first, so that a slow answer cannot make a lease look older than it is.
  const now = await serverTime(client);
  const lease = await readLease(client, owner).catch(forbidden);
  return lease ? deadOrigins(lease, !isRenewed(lease, now)) : [];
}
