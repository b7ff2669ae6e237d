import type { Manifest } from "../../../lib/model/kube-object";
import type { OperatorPackage } from "../../operators/model";

export const OPERATOR_KEDA_VERSION = "2.19.0";
export const OPERATOR_KEDA_NAMESPACE = "openshift-keda";

/** In a namespace without this annotation, the operator creates a KedaController by itself. */
export const NO_DEFAULT_CONTROLLER = "keda-olm-operator/create-default-controller";

export const KEDA_OPERATOR: OperatorPackage = {
  title: "the Custom Metrics Autoscaler",
  name: "openshift-custom-metrics-autoscaler-operator",
  catalog: "redhat-operators",
  channel: "stable",
  csvName: "custom-metrics-autoscaler",
  watches: "all",
  operand: { apiVersion: "keda.sh/v1alpha1", kind: "KedaController" },
  litter: [
    {
      apiVersion: "admissionregistration.k8s.io/v1",
      kind: "ValidatingWebhookConfiguration",
      name: "keda-admission",
    },
  ],
};

/** The operator heeds only the one named `keda` in its own namespace. */
export function kedaController(namespace: string): Manifest {
  const logging = { logLevel: "info", logEncoder: "console" };
  return {
    ...KEDA_OPERATOR.operand,
    metadata: {
      name: "keda",
      namespace,
      annotations: { "pulumi.com/waitFor": "jsonpath={.status.phase}=Installation Succeeded" },
    },
    spec: {
      watchNamespace: "",
      operator: logging,
      metricsServer: { logLevel: "0" },
      admissionWebhooks: logging,
    },
  };
}
