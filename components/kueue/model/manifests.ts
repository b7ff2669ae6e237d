// From the manifests in Kueue's Go module to the objects that one cluster gets.
import YAML from "yaml";
import { mergeValues, valueAt } from "../../../lib/model/json";
import { isCrd } from "../../../lib/model/kinds";
import type { Manifest } from "../../../lib/model/kube-object";
import { annotated, withoutPodSchemas } from "../../../lib/model/manifest-edits";
import { shortHash } from "../../../lib/model/names";
import type { PolicyRule } from "../../../lib/model/rbac/api";
import { KUEUE_VERSION } from "../../../lib/model/versions";
import { editDeployments, placedOn, PROMPT_READINESS } from "../../../lib/model/workloads";
import type { ClusterProfile } from "../../core/model/cluster-profile";
import { coversResource, type Framework } from "./frameworks";
import type { KueueOnHost } from "./host-process";
import { frameworksOf, imageOf, KUEUE_GROUP, KUEUE_NAMESPACE, type KueueArgs } from "./settings";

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
        rules: parts.flatMap((part) => part.rules as PolicyRule[]),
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

function configurationOf(
  upstream: readonly Manifest[],
  args: KueueArgs,
  { scope, origin }: Surroundings,
): Record<string, unknown> {
  const configMap = upstream.find(({ metadata }) => metadata.name === CONFIG_MAP);
  const defaults = YAML.parse(valueAt(configMap, "data", CONFIG_KEY) as string) as Record<
    string,
    unknown
  >;
  const ours = {
    integrations: { frameworks: frameworksOf(args) },
    managedJobsNamespaceSelector: selectorOf(scope),
    ...(origin !== undefined && { multiKueue: { origin } }),
  };
  return mergeValues(mergeValues(defaults, ours), args.config ?? {});
}

/** The objects of the module's default kustomization, as a release for this cluster would have them. */
export function kueueRelease(
  upstream: readonly Manifest[],
  args: KueueArgs,
  surroundings: Surroundings,
): KueueRelease {
  const { profile, scope, host } = surroundings;
  const configuration = configurationOf(upstream, args, surroundings);
  const text = YAML.stringify(configuration, { version: "1.1" });
  const adapted = withFlatRoles(host ? forHost(upstream, host) : upstream)
    // The one Secret is the certificate's, which Kueue rewrites.
    .filter(({ kind }) => kind !== "Secret")
    .map((object) => {
      if (object.metadata.name === CONFIG_MAP) return { ...object, data: { [CONFIG_KEY]: text } };
      if (!object.kind.endsWith("WebhookConfiguration")) return object;
      const webhooks = narrowed(object.webhooks as Webhook[], frameworksOf(args), scope);
      return annotated({ ...object, webhooks }, profile.webhookAnnotations ?? {});
    });
  const objects = editDeployments(placedOn(adapted, profile.addonPlacement), ({ spec }) => {
    const { metadata, spec: pod } = spec.template;
    metadata.labels["app.kubernetes.io/version"] = KUEUE_VERSION;
    // Kueue reads its configuration once, so a new one takes new pods.
    metadata.labels["scalebed.dev/config"] = shortHash([text]);
    for (const container of pod.containers) {
      container.image = imageOf(args);
      container.imagePullPolicy = "IfNotPresent";
      Object.assign(container.readinessProbe ?? {}, PROMPT_READINESS);
    }
  });
  return { objects, configuration };
}
