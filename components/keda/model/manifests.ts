import { InputError, ScalebedError } from "../../../lib/model/errors";
import { flagValue } from "../../../lib/model/flags";
import type { Manifest } from "../../../lib/model/kube-object";
import { movedToNamespace } from "../../../lib/model/manifest-edits";
import {
  editDeployments,
  isDeployment,
  placedOn,
  PROMPT_READINESS,
  type DeploymentManifest,
} from "../../../lib/model/workloads";
import type { ClusterProfile } from "../../core/model/cluster-profile";
import {
  hostsOf,
  serviceCallsOf,
  type CertificateSecret,
  type ObjectName,
} from "../../processes/model";

/** The command of each of KEDA's programs in its image. Object names vary with the source and values. */
const COMMANDS = {
  operator: "/keda",
  adapter: "/keda-adapter",
  webhooks: "/keda-admission-webhooks",
} as const;

export type KedaPart = keyof typeof COMMANDS;

export function deploymentOf(
  objects: readonly Manifest[],
  part: KedaPart,
): DeploymentManifest | undefined {
  return objects
    .filter(isDeployment)
    .find(({ spec }) => spec.template.spec.containers[0]?.command?.[0] === COMMANDS[part]);
}

/** The Services that the API server calls. There is no webhook when values turn it off. */
export function calledServices(objects: readonly Manifest[]): {
  adapter: ObjectName;
  webhooks?: ObjectName;
} {
  const serviceOf = (kind: string): ObjectName | undefined =>
    objects.filter((object) => object.kind === kind).flatMap(serviceCallsOf)[0]?.service;
  const adapter = serviceOf("APIService");
  if (adapter) return { adapter, webhooks: serviceOf("ValidatingWebhookConfiguration") };
  throw new ScalebedError(
    "keda.values turn off KEDA's metrics server, without which nothing scales above one replica. " +
      "Remove that value.",
  );
}

interface Placement {
  version: string;
  namespace: string;
}

function asRelease(
  objects: readonly Manifest[],
  from: string,
  { version, namespace }: Placement,
  profile: ClusterProfile,
): Manifest[] {
  const moved = movedToNamespace(objects, from, namespace).map((object) => {
    const labels = { ...object.metadata.labels, "app.kubernetes.io/version": version };
    return { ...object, metadata: { ...object.metadata, labels } };
  });
  return editDeployments(placedOn(moved, profile.addonPlacement), ({ metadata, spec }) => {
    // Suites find KEDA by this label on its pods, which the chart sets and the module does not.
    spec.template.metadata.labels["app.kubernetes.io/name"] = metadata.name;
    for (const container of spec.template.spec.containers) {
      container.imagePullPolicy = "IfNotPresent";
      Object.assign(container.readinessProbe ?? {}, PROMPT_READINESS);
    }
  });
}

/** The manifests of KEDA's Go module, as a release of that version would have them. */
export function moduleRelease(
  objects: readonly Manifest[],
  placement: Placement,
  profile: ClusterProfile,
): Manifest[] {
  return editDeployments(asRelease(objects, "keda", placement, profile), ({ spec }) => {
    for (const container of spec.template.spec.containers)
      container.image = container.image.replace(/:[^:/]+$/, `:${placement.version}`);
  });
}

/** The same for the user's own manifests, which keep their images. */
export function usersRelease(
  objects: readonly Manifest[],
  placement: Placement,
  profile: ClusterProfile,
): Manifest[] {
  const missing = [
    ...(["operator", "adapter"] as const)
      .filter((part) => !deploymentOf(objects, part))
      .map((part) => `a Deployment whose command is ${COMMANDS[part]}`),
    ...(objects.some(({ kind }) => kind === "APIService") ? [] : ["an APIService"]),
  ];
  if (missing.length > 0) {
    throw new InputError(
      `They lack ${missing.join(", ")}. Name all of KEDA, as in its config/default.`,
    );
  }
  const from = deploymentOf(objects, "operator")?.metadata.namespace ?? placement.namespace;
  return asRelease(objects, from, placement, profile);
}

/** Our values for the chart. The user's are merged over them. */
export function chartValues({ addonPlacement }: ClusterProfile): Record<string, unknown> {
  const prompt = { readinessProbe: PROMPT_READINESS };
  return {
    ...addonPlacement,
    // The chart's `Always` would ignore preloaded images.
    image: { pullPolicy: "IfNotPresent" },
    operator: prompt,
    metricsServer: prompt,
    webhooks: prompt,
  };
}

/** Every name by which one of KEDA's Services may be called. */
export function serviceHosts(
  objects: readonly Manifest[],
  namespace: string,
  domain?: string,
): string[] {
  return objects
    .filter(({ kind }) => kind === "Service")
    .flatMap(({ metadata: { name } }) => hostsOf({ name, namespace }, domain));
}

/** The Secret that the operator would fill with its certificates, unless something else supplies them. */
export function certificateSecret(
  objects: readonly Manifest[],
  namespace: string,
): CertificateSecret | undefined {
  const args = deploymentOf(objects, "operator")?.spec.template.spec.containers[0]?.args ?? [];
  if (flagValue(args, "enable-cert-rotation") !== "true") return undefined;
  const domain = flagValue(args, "k8s-cluster-domain") ?? "cluster.local";
  const hosts = serviceHosts(objects, namespace, domain);
  return { name: flagValue(args, "cert-secret-name") ?? "kedaorg-certs", namespace, hosts };
}
