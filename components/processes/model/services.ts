import type { Manifest } from "../../../lib/model/kube-object";
import { matchesLabels } from "../../../lib/model/selectors";
import { isDeployment } from "../../../lib/model/workloads";
import type { HostProcess, ObjectName } from "./host-process";
import { templateOf } from "./pod-template";

/** The place in an APIService, a webhook or a CRD that tells the API server which Service to call. */
export interface ServiceCall {
  service: ObjectName & { port?: unknown };
  caBundle?: unknown;
}

interface Caller extends Manifest {
  spec?: Partial<ServiceCall> & {
    conversion?: { webhook?: { clientConfig?: Partial<ServiceCall> } };
  };
  webhooks?: { clientConfig: Partial<ServiceCall> }[];
}

/** The calls that an object makes the API server do. They are parts of the object, not copies. */
export function serviceCallsOf(object: Manifest): ServiceCall[] {
  const { kind, spec, webhooks = [] } = object as Caller;
  const places = [
    kind === "APIService" ? spec : undefined,
    kind === "CustomResourceDefinition" ? spec?.conversion?.webhook?.clientConfig : undefined,
    ...(kind.endsWith("WebhookConfiguration") ? webhooks.map((hook) => hook.clientConfig) : []),
  ];
  return places.filter((place): place is ServiceCall => place?.service !== undefined);
}

/** The name that the API server expects in a Service's certificate. */
export function hostOf({ name, namespace }: ObjectName): string {
  return `${name}.${namespace}.svc`;
}

/** The Secret with an add-on's serving certificate, and the names by which it is called. */
export interface CertificateSecret {
  name: string;
  namespace: string;
  hosts: string[];
}

/** The names by which a pod may call a Service, and so those that its certificate needs. */
export function hostsOf(service: ObjectName, domain = "cluster.local"): string[] {
  const host = hostOf(service);
  return [service.name, `${service.name}.${service.namespace}`, host, `${host}.${domain}`];
}

/** The object, with the API server told to trust this authority in each of its calls. */
export function withCaBundle(object: Manifest, caBundle: unknown): Manifest {
  const copy = structuredClone(object);
  for (const call of serviceCallsOf(copy)) call.caBundle = caBundle;
  return copy;
}

export interface Service extends Manifest {
  spec?: {
    selector?: Record<string, string>;
    ports?: { port: number; targetPort?: string | number }[];
  };
}

/** A Service with no selector selects nothing. */
export function selects({ spec }: Service, labels: Record<string, string> = {}): boolean {
  const matchLabels = spec?.selector ?? {};
  return Object.keys(matchLabels).length > 0 && matchesLabels({ matchLabels }, labels);
}

export function findDeployment(
  objects: readonly Manifest[],
  { namespace, name }: ObjectName,
): Manifest | undefined {
  return objects.find(
    (object) =>
      isDeployment(object) &&
      object.metadata.namespace === namespace &&
      object.metadata.name === name,
  );
}

/** The hosts of those Services among the objects that lead to one of the processes. */
export function servedHosts(
  objects: readonly Manifest[],
  processes: readonly HostProcess[],
): string[] {
  return processes.flatMap(({ deployment: { namespace, name } }) => {
    const deployment = findDeployment(objects, { namespace, name });
    const labels = deployment && templateOf(deployment).metadata?.labels;
    return objects
      .filter(
        (each) =>
          each.kind === "Service" && each.metadata.namespace === namespace && selects(each, labels),
      )
      .map(({ metadata }) => hostOf({ namespace, name: metadata.name }));
  });
}
