import { outageOf, outageRemedy, type ApiService } from "../../../lib/model/api-services";
import { describeObject, type KubeObject } from "../../../lib/model/kube-object";
import { claimantOf, isOwnedBy, ownerOf, type Owner } from "../../core/model/marks";
import type { KedaOutput } from "../../core/model/outputs";

export const EXTERNAL_METRICS = "v1beta1.external.metrics.k8s.io";
export const SCALED_OBJECT_CRD = "scaledobjects.keda.sh";
export const OPERATOR_LABEL = { key: "app.kubernetes.io/name", value: "keda-operator" } as const;
const PART_OF = "app.kubernetes.io/part-of";

interface Container {
  image?: string;
  command?: string[];
  env?: { name: string; value?: string }[];
}

export interface Deployment extends KubeObject {
  spec: { template: { spec: { containers: Container[] } } };
  status?: { availableReplicas?: number };
}

/** What a cluster shows of KEDA. */
export interface KedaEvidence {
  crd?: KubeObject;
  apiService?: ApiService;
  /** Any of these may be an operator. */
  deployments: Deployment[];
  /** OLM subscriptions to a KEDA operator. What OLM installs carries no marks, but these do. */
  subscriptions: KubeObject[];
}

export interface Trouble {
  problem: string;
  remedy: string;
}

export interface WorkingKeda {
  found: KedaOutput;
  /** Completes "belongs to ...". */
  claimant: string;
  /** The only namespaces that it acts in. Empty for all. */
  watches: string[];
}

export type KedaState =
  | { is: "absent" }
  /** Installed by this stack, wholly or in part. */
  | { is: "ours"; health: WorkingKeda | Trouble }
  | ({ is: "foreign" } & WorkingKeda)
  | ({ is: "broken" | "rival" | "forbidden" } & Trouble);

function operatorContainer({ spec, metadata }: Deployment): Container | undefined {
  const { containers } = spec.template.spec;
  // A chart's `operator.name` changes the labels, but not the program.
  const byProgram = containers.find(({ command }) => /(^|\/)keda$/.test(command?.[0] ?? ""));
  const labelled = metadata.labels?.[OPERATOR_LABEL.key] === OPERATOR_LABEL.value;
  return byProgram ?? (labelled ? containers[0] : undefined);
}

function belongsToKeda({ metadata, spec }: ApiService, operators: Deployment[]): boolean {
  const operatorNames = [OPERATOR_LABEL.value, ...operators.map((each) => each.metadata.name)];
  const services = ["keda", ...operatorNames].map((name) => `${name}-metrics-apiserver`);
  return (
    operatorNames.includes(metadata.labels?.[PART_OF] ?? "") ||
    services.includes(spec?.service?.name ?? "")
  );
}

function versionOf(operator: Deployment): string {
  const tag = /:([^:/@]+)(@.*)?$/.exec(operatorContainer(operator)?.image ?? "")?.[1];
  const label = operator.metadata.labels?.["app.kubernetes.io/version"];
  const releases = [tag, label].map((text) => /^v?(\d+\.\d+\.\d+)/.exec(text ?? "")?.[1]);
  return releases.find(Boolean) ?? "unknown";
}

function managerOf(operator: Deployment): string {
  const { labels, ownerReferences = [] } = operator.metadata;
  if (ownerOf(operator)) return "scalebed";
  if (ownerReferences.some(({ kind }) => kind === "KedaController")) return "olm";
  return labels?.["app.kubernetes.io/managed-by"]?.toLowerCase() ?? "manifests";
}

function leftovers({ crd, apiService, subscriptions: [subscription] }: KedaEvidence): Trouble {
  if (subscription) {
    return {
      problem: `${describeObject(subscription)} asks for KEDA, but no KEDA operator runs.`,
      remedy:
        "Check that its install plan is approved, and that a KedaController named keda exists.",
    };
  }
  const outage = apiService && outageOf(apiService);
  if (outage) {
    return { problem: `${outage} No KEDA operator runs.`, remedy: outageRemedy(apiService) };
  }
  const remains = crd ?? apiService;
  return {
    problem:
      `KEDA's ${crd ? "CRDs are" : "APIService is"} on the cluster, but no KEDA operator is. ` +
      (remains ? `${describeObject(remains)} belongs to ${claimantOf(remains)}.` : ""),
    remedy: crd
      ? "Reinstall that KEDA, or remove what is left of it. Deleting the CRDs of keda.sh and " +
        "eventing.keda.sh deletes every ScaledObject too, so look first: kubectl get scaledobjects -A"
      : `Reinstall that KEDA, or run: kubectl delete apiservice ${EXTERNAL_METRICS}`,
  };
}

function healthOf(evidence: KedaEvidence, operator?: Deployment): WorkingKeda | Trouble {
  if (!operator) return leftovers(evidence);
  const { crd, apiService } = evidence;
  const { name, namespace = "" } = operator.metadata;
  const claimant = claimantOf(operator);
  const outage = apiService && outageOf(apiService);
  if (outage) return { problem: outage, remedy: outageRemedy(apiService) };
  if (!crd || !apiService) {
    const missing = crd ? `APIService ${EXTERNAL_METRICS}` : `CRD ${SCALED_OBJECT_CRD}`;
    return {
      problem: `KEDA's operator is in namespace ${namespace}, but the ${missing} is missing.`,
      remedy: `Reinstall that KEDA or remove it. It belongs to ${claimant}.`,
    };
  }
  if (!operator.status?.availableReplicas) {
    return {
      problem: `KEDA's operator, ${describeObject(operator)}, has no available pod.`,
      remedy: `See why with: kubectl --namespace ${namespace} describe deployment ${name}`,
    };
  }
  const watched = operatorContainer(operator)?.env?.find((each) => each.name === "WATCH_NAMESPACE");
  return {
    found: { version: versionOf(operator), namespace, managedBy: managerOf(operator) },
    claimant,
    watches: watched?.value?.match(/[^\s,"]+/g) ?? [],
  };
}

function rivalry(apiService: ApiService): Trouble {
  const { namespace = "", name = "" } = apiService.spec?.service ?? {};
  const outage = outageOf(apiService);
  return {
    problem:
      `The APIService ${EXTERNAL_METRICS} belongs to ${claimantOf(apiService)}, and points at the ` +
      `Service ${namespace}/${name}, which is not KEDA's. A cluster has only one provider of ` +
      `external metrics.${outage ? ` ${outage}` : ""}`,
    remedy: outage
      ? outageRemedy(apiService)
      : "Uninstall that provider, or turn off its external metrics.",
  };
}

/** Tells the states apart. A CRD alone proves nothing: an uninstall often leaves it. */
export function kedaStateOf(evidence: KedaEvidence, owner: Owner): KedaState {
  const { crd, apiService, subscriptions } = evidence;
  const operators = evidence.deployments.filter(operatorContainer);
  const ours = (object: KubeObject): boolean => isOwnedBy(object, owner);
  if (apiService && !ours(apiService) && !belongsToKeda(apiService, operators)) {
    return { is: "rival", ...rivalry(apiService) };
  }
  const home = apiService?.spec?.service?.namespace;
  const operator = operators.find(({ metadata }) => metadata.namespace === home) ?? operators[0];
  const health = healthOf(evidence, operator);
  if (subscriptions.some(ours)) return { is: "ours", health };

  // CRDs outlive an install, so they decide whose it is only when nothing else is there.
  const running = [...operators, ...subscriptions, ...(apiService ? [apiService] : [])];
  const parts = running.length === 0 && crd ? [crd] : running;
  const [mine, theirs] = [parts.find(ours), parts.find((part) => !ours(part))];
  if (!theirs) return mine ? { is: "ours", health } : { is: "absent" };
  if (mine) {
    return {
      is: "broken",
      problem:
        `Two installs of KEDA overlap: ${describeObject(mine)} is this stack's, while ` +
        `${describeObject(theirs)} belongs to ${claimantOf(theirs)}.`,
      remedy: "A cluster can run only one. Uninstall the other, or take this stack down.",
    };
  }
  return "found" in health ? { is: "foreign", ...health } : { is: "broken", ...health };
}
