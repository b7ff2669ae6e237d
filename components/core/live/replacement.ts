// Changes that the API server does not make in place. It is asked, since only it knows a CRD's rules.
import { refOf, type KubeClient } from "../../../lib/kube/client";
import { hasStatus, KubeError } from "../../../lib/kube/errors";
import { valueAt } from "../../../lib/model/json";
import { groupKind, isCrd, kindsDefinedBy } from "../../../lib/model/kinds";
import { describeObject, type KubeObject, type Manifest } from "../../../lib/model/kube-object";
import { someOf } from "../../../lib/model/text";
import { dataIn } from "../model/consent";
import { fieldManagerOf, mayChange } from "../model/fields";

/** The first page of the objects that a CRD defines. */
export async function objectsOfCrd(client: KubeClient, crd: KubeObject): Promise<KubeObject[]> {
  const kinds = kindsDefinedBy([crd as Manifest]);
  const stored = String(valueAt(crd, "status", "storedVersions", 0));
  // Any other version may need a conversion webhook, which may be gone.
  const kind = kinds.find(({ apiVersion }) => apiVersion.endsWith(`/${stored}`)) ?? kinds[0];
  if (kind) for await (const { items } of client.pages(kind)) return items;
  return [];
}

/** Completes "would destroy ...". Undefined when nothing would be lost that a new object does not bring. */
export async function lossFromReplacing(
  client: KubeClient,
  live: KubeObject,
): Promise<string | undefined> {
  const defined = isCrd(live) ? await objectsOfCrd(client, live) : [];
  return defined.length > 0 ? someOf(defined.map(describeObject)) : dataIn(live);
}

/** A merge patch that clears a default which would make the declared object invalid, as Helm's patch does. */
export function staleDefaults(declared: Manifest, live: KubeObject): object | undefined {
  const strategy = (object: unknown): unknown => valueAt(object, "spec", "strategy", "type");
  const isSwitch =
    groupKind(live) === "Deployment.apps" &&
    strategy(declared) === "Recreate" &&
    strategy(live) === "RollingUpdate";
  return isSwitch ? { spec: { strategy: { type: "Recreate", rollingUpdate: null } } } : undefined;
}

/** A dry run's refusal. A server that does not answer is an error, as ever. */
async function refusalOf(attempt: Promise<unknown>): Promise<KubeError | undefined> {
  return attempt.then(
    () => undefined,
    (error: unknown) => {
      if (error instanceof KubeError && error.status !== 0) return error;
      throw error;
    },
  );
}

/** The fields that a refusal names. Its whole text may quote a secret. */
function fieldsIn({ message }: KubeError): string[] {
  const named = message.matchAll(/(?:is invalid: \[?|, )([\w.[\]]+): (?:Invalid value|Forbidden)/g);
  return [...new Set([...named].map(([, field = ""]) => field))];
}

/**
 * The fields that keep the live object from becoming the declared one, if deleting it would help.
 * An object that is invalid in itself gives undefined, so that it never costs the one that works.
 *
 * @param fitted The declared object as it would be applied over the live one.
 */
export async function immutableChanges(
  client: KubeClient,
  live: KubeObject,
  { declared, fitted }: Record<"declared" | "fitted", Manifest>,
): Promise<string[] | undefined> {
  if (!mayChange(fitted, live)) return undefined;
  const { namespace } = live.metadata;
  const placed = (object: Manifest): Manifest => ({
    ...object,
    metadata: { ...object.metadata, namespace },
  });
  const strategy = staleDefaults(declared, live) && { strategy: valueAt(live, "spec", "strategy") };
  const body = placed(
    strategy ? { ...fitted, spec: { ...(fitted.spec as object), ...strategy } } : fitted,
  );
  const update = await refusalOf(
    client.pathOf(refOf(body)).then((path) =>
      client.connection.text("PATCH", path, {
        body,
        headers: { "content-type": "application/apply-patch+yaml" },
        query: { fieldManager: fieldManagerOf(declared), force: "true", dryRun: "All" },
      }),
    ),
  );
  if (!hasStatus(update, 422)) return undefined;
  // The server finds the name taken only after it has accepted all else. The old object uses quota too.
  const creation = await refusalOf(client.create(placed(declared), { dryRun: true }));
  const isValid =
    creation?.status === 409 || /exceeded quota|already allocated/.test(creation?.message ?? "");
  return isValid ? fieldsIn(update) : undefined;
}
