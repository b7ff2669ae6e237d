import type { Manifest } from "../../../lib/model/kube-object";

export interface ServiceRef {
  name: string;
  namespace: string;
}

/** The place in an APIService, a webhook or a CRD that tells the API server which Service to call. */
export interface ServiceCall {
  service: ServiceRef & { port?: unknown };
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
export function hostOf({ name, namespace }: ServiceRef): string {
  return `${name}.${namespace}.svc`;
}

/**
 * Sends the API server's calls to processes on this machine. Endpoints may not be loopback addresses,
 * but an ExternalName may be `localhost`, with the port given by the caller.
 *
 * @param ports For each Service's name, the port of the process that stands behind it.
 */
export function routedToHost(
  objects: readonly Manifest[],
  ports: Readonly<Record<string, unknown>>,
  caBundle: unknown,
): Manifest[] {
  return objects.map((object) => {
    if (object.kind === "Service" && object.metadata.name in ports) {
      return { ...object, spec: { type: "ExternalName", externalName: "localhost" } };
    }
    if (serviceCallsOf(object).length === 0) return object;
    const copy = structuredClone(object);
    for (const call of serviceCallsOf(copy).filter(({ service }) => service.name in ports)) {
      call.service.port = ports[call.service.name];
      call.caBundle = caBundle;
    }
    return copy;
  });
}

/** The Secret with an add-on's serving certificate, and the names by which it is called. */
export interface CertificateSecret {
  name: string;
  namespace: string;
  hosts: string[];
}
