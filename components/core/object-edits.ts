import * as pulumi from "@pulumi/pulumi";
import { groupKind, isCrd, NAMESPACE } from "../../lib/model/kinds";
import { WORKLOAD_KINDS } from "../../lib/model/readiness";
import type { DeclaredObject } from "./object-set";

/** Besides workloads, the kinds that the provider would wait for by itself. */
const AWAITED_KINDS = [
  "Service",
  "PersistentVolumeClaim",
  "PersistentVolume",
  "Ingress.networking.k8s.io",
];

function withDefaultAnnotations(
  object: DeclaredObject,
  annotations: Record<string, string>,
): DeclaredObject {
  const { metadata } = object;
  return {
    ...object,
    metadata: { ...metadata, annotations: { ...annotations, ...metadata.annotations } },
  };
}

/** Leaves waiting to our readiness resource, which keeps to the release's time-out and says why. */
export function unawaited(object: DeclaredObject): DeclaredObject {
  const skip = { "pulumi.com/skipAwait": "true" };
  if (AWAITED_KINDS.includes(groupKind(object))) return withDefaultAnnotations(object, skip);
  if (!WORKLOAD_KINDS.includes(groupKind(object))) return object;
  // The provider then waits for no deletion either, so the name must be free at once for a replacement.
  return withDefaultAnnotations(object, {
    ...skip,
    "pulumi.com/deletionPropagationPolicy": "background",
  });
}

function secretValues(record: Record<string, unknown> = {}): Record<string, pulumi.Output<string>> {
  return Object.fromEntries(
    Object.entries(record).map(([key, value]) => [key, pulumi.secret(value as string)]),
  );
}

/** A template may put a secret anywhere, in any encoding, so all but the object's identity is hidden. */
export function concealed({
  apiVersion,
  kind,
  metadata,
  ...content
}: DeclaredObject): DeclaredObject {
  const labels = secretValues(metadata.labels);
  const annotations = secretValues(metadata.annotations);
  return {
    ...secretValues(content),
    apiVersion,
    kind,
    metadata: { ...metadata, labels, annotations },
  };
}

/** Has Kubernetes delete an object along with a namespace. A CRD would take others' data. */
export function ownedByNamespace(
  object: DeclaredObject,
  name: string,
  uid: pulumi.Input<string>,
): DeclaredObject {
  if (isCrd(object)) return object;
  const ownerReferences = [{ ...NAMESPACE, name, uid }];
  return { ...object, metadata: { ...object.metadata, ownerReferences } };
}
