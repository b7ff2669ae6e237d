// From the manifests in Kueue's Go module, or the user's own, to the objects that one cluster gets.
import YAML from "yaml";
import { InputError } from "../../../lib/model/errors";
import { isRecord, mergeValues, valueAt } from "../../../lib/model/json";
import { isCrd } from "../../../lib/model/kinds";
import { describeObject, type Manifest } from "../../../lib/model/kube-object";
import { readDocuments } from "../../../lib/model/kubernetes-yaml";
import { annotated, withoutPodSchemas } from "../../../lib/model/manifest-edits";
import { shortHash } from "../../../lib/model/names";
import type { PolicyRule } from "../../../lib/model/rbac/api";
import { KUEUE_VERSION } from "../../../lib/model/versions";
import { editDeployments, placedOn, PROMPT_READINESS } from "../../../lib/model/workloads";
import type { ClusterProfile } from "../../core/model/cluster-profile";
import { coversResource, type Framework } from "./frameworks";
import type { KueueOnHost } from "./host-process";
import {
  frameworksOf,
  imageOf,
  KUEUE_DEPLOYMENT,
  KUEUE_GROUP,
  KUEUE_NAMESPACE,
  type KueueArgs,
} from "./settings";

const CONFIG_MAP = "kueue-manager-config";
const CONFIG_KEY = "controller_manager_config.yaml";
export const WEBHOOK_SERVICE = { name: "kueue-webhook-service", namespace: KUEUE_NAMESPACE };
export const CERTIFICATE_SECRET = { name: "kueue-webhook-server-cert", namespace: KUEUE_NAMESPACE };

/** Kueue's webhooks fail closed. These say where a Kueue that is down may hold up pods and Jobs. */
export type Scope = { only: readonly string[] } | { except: readonly string[] };

export interface Surroundings {
  profile: ClusterProfile;
  scope: Scope;
  /** Marks what a manager sends to its workers. Default: Kueue's own. */
  origin?: string;
  /** Set where pods execute nothing. */
  host?: KueueOnHost;
}

export interface KueueRelease {
  objects: Manifest[];
  /** Kueue's Configuration, as in its ConfigMap. */
  configuration: Record<string, unknown>;
}

/** What a process has no use for. The visibility server needs the role `metrics-auth`. */
const FOR_PODS_ONLY = /metrics(?!-auth)|clusterprofiles/;

const isConfigMap = ({ kind, metadata }: Manifest): boolean =>
  kind === "ConfigMap" && metadata.name === CONFIG_MAP;

const USER_ROLES = ["batch-admin", "batch-user"];

/** Upstream aggregates its two roles for users from some fifty others. These have the same rules. */
function withFlatRoles(objects: readonly Manifest[]): Manifest[] {
  const isPartOf = ({ metadata }: Manifest, role: string): boolean =>
    metadata.labels?.[`rbac.kueue.x-k8s.io/${role}`] === "true";
  return objects
    .filter((object) => !USER_ROLES.some((role) => isPartOf(object, role)))
    .map((object) => {
      const role = USER_ROLES.find((each) => object.metadata.name === `kueue-${each}-role`);
      if (role === undefined) return object;
      const { apiVersion, kind, metadata } = object;
      const parts = objects.filter((part) => isPartOf(part, role));
      return {
        apiVersion,
        kind,
        metadata,
        rules: parts.flatMap((part) => (part.rules ?? []) as PolicyRule[]),
      };
    });
}

function forHost(objects: readonly Manifest[], { visibility }: KueueOnHost): Manifest[] {
  return objects
    .filter(
      ({ metadata: { name } }) =>
        !FOR_PODS_ONLY.test(name) && (visibility || !name.includes("visibility")),
    )
    .map((object) => (isCrd(object) ? withoutPodSchemas(object) : object));
}

function selectorOf(scope: Scope): object {
  const [operator, names] =
    "only" in scope
      ? ["In", scope.only]
      : ["NotIn", ["kube-system", KUEUE_NAMESPACE, ...scope.except]];
  const values = [...new Set(names)].sort();
  return { matchExpressions: [{ key: "kubernetes.io/metadata.name", operator, values }] };
}

interface Webhook {
  rules: { apiGroups: string[]; resources: string[] }[];
}

/** Only the webhooks of Kueue's own kinds and of the frameworks, the latter within the scope. */
function narrowed(webhooks: Webhook[], frameworks: readonly Framework[], scope: Scope): object[] {
  return webhooks.flatMap((webhook) => {
    const { apiGroups: [group = ""] = [], resources: [plural = ""] = [] } = webhook.rules[0] ?? {};
    if (group === KUEUE_GROUP) return [webhook];
    if (!coversResource(frameworks, group, plural)) return [];
    return [{ ...webhook, namespaceSelector: selectorOf(scope) }];
  });
}

function configurationIn(objects: readonly Manifest[]): Record<string, unknown> {
  const text = valueAt(objects.find(isConfigMap), "data", CONFIG_KEY);
  const [configuration] = typeof text === "string" ? readDocuments(text, CONFIG_KEY) : [];
  if (isRecord(configuration)) return configuration;
  throw new InputError(`The ConfigMap ${CONFIG_MAP} has no Configuration under ${CONFIG_KEY}.`);
}

/** Refuses a user's manifests that lack what Scalebed and Kueue's own suite know by name. */
export function refuseUnfit(objects: readonly Manifest[]): void {
  const missing = [
    `Namespace ${KUEUE_NAMESPACE}`,
    `Deployment ${KUEUE_NAMESPACE}/${KUEUE_DEPLOYMENT}`,
    `ConfigMap ${KUEUE_NAMESPACE}/${CONFIG_MAP}`,
    `Service ${KUEUE_NAMESPACE}/${WEBHOOK_SERVICE.name}`,
    `CustomResourceDefinition workloads.${KUEUE_GROUP}`,
  ].filter((name) => !objects.some((object) => describeObject(object) === name));
  if (missing.length > 0) {
    throw new InputError(
      `They lack ${missing.join(", ")}. Name all of Kueue under its usual names, as in its config/default.`,
    );
  }
  if (valueAt(configurationIn(objects), "internalCertManagement", "enable") === false) {
    throw new InputError(
      "They turn off internalCertManagement, but Kueue must manage its own certificates here. Use manifests without cert-manager, such as config/default.",
    );
  }
}

function configurationOf(
  upstream: readonly Manifest[],
  args: KueueArgs,
  { scope, origin }: Surroundings,
): Record<string, unknown> {
  const ours = {
    integrations: { frameworks: frameworksOf(args) },
    managedJobsNamespaceSelector: selectorOf(scope),
    ...(origin !== undefined && { multiKueue: { origin } }),
  };
  return mergeValues(mergeValues(configurationIn(upstream), ours), args.config ?? {});
}

/** The objects of Kueue's default kustomization, as a release for this cluster would have them. */
export function kueueRelease(
  upstream: readonly Manifest[],
  args: KueueArgs,
  surroundings: Surroundings,
): KueueRelease {
  const { profile, scope, host } = surroundings;
  const configuration = configurationOf(upstream, args, surroundings);
  const text = YAML.stringify(configuration, { version: "1.1" });
  const adapted = withFlatRoles(host ? forHost(upstream, host) : upstream)
    // Kueue rewrites its certificate's Secret.
    .filter(({ kind, metadata }) => kind !== "Secret" || metadata.name !== CERTIFICATE_SECRET.name)
    .map((object) => {
      if (isConfigMap(object))
        return { ...object, data: { ...(object.data as object), [CONFIG_KEY]: text } };
      if (!object.kind.endsWith("WebhookConfiguration")) return object;
      const webhooks = narrowed(object.webhooks as Webhook[], frameworksOf(args), scope);
      return annotated({ ...object, webhooks }, profile.webhookAnnotations ?? {});
    });
  const objects = editDeployments(
    placedOn(adapted, profile.addonPlacement),
    ({ metadata: { name }, spec }) => {
      if (name !== KUEUE_DEPLOYMENT) return;
      const { metadata, spec: pod } = spec.template;
      if (args.manifests === undefined)
        metadata.labels["app.kubernetes.io/version"] = KUEUE_VERSION;
      // Kueue reads its configuration once, so a new one takes new pods.
      metadata.labels["scalebed.dev/config"] = shortHash([text]);
      // Any further container is a sidecar of the user's.
      for (const container of pod.containers.slice(0, 1)) {
        container.image = imageOf(args) ?? container.image;
        container.imagePullPolicy = "IfNotPresent";
        Object.assign(container.readinessProbe ?? {}, PROMPT_READINESS);
      }
    },
  );
  return { objects, configuration };
}
