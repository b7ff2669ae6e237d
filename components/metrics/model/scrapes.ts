// Prometheus's configuration: what it scrapes, and how often.
import { USAGE_PATH_ANNOTATION } from "../../core/model/pod-behaviour";
import { hostOf, PORTS, PROMETHEUS } from "./names";

const KEDA_METRICS_PORT = 8080;

const meta = (name: string): string => `__meta_kubernetes_${name.replace(/\W/g, "_")}`;

const keep = (label: string, regex: string): object => ({
  source_labels: [label],
  regex,
  action: "keep",
});

const copy = (label: string, target: string, regex = "(.+)"): object => ({
  source_labels: [label],
  regex,
  target_label: target,
});

const OF_RUNNING_POD = [
  keep(meta("pod_phase"), "Running"),
  keep(meta("pod_container_init"), "false|"),
  copy(meta("namespace"), "namespace"),
  copy(meta("pod_name"), "pod"),
];

/** The rules for pods or Services with the usual `prometheus.io` annotations. */
function asAnnotated(role: string): object[] {
  const asked = (key: string): string => meta(`${role}_annotation_prometheus.io/${key}`);
  return [
    keep(asked("scrape"), "true"),
    { action: "labelmap", regex: `${meta(`${role}_label_`)}(.+)` },
    copy(asked("scheme"), "__scheme__", "(https?)"),
    copy(asked("path"), "__metrics_path__"),
    {
      source_labels: ["__address__", asked("port")],
      regex: String.raw`(\[.+\]|[^:]+)(?::\d+)?;(\d+)`,
      replacement: "${1}:${2}",
      target_label: "__address__",
    },
  ];
}

/** Their certificates are seldom for the addresses that are scraped. They are sent no credentials. */
const WORKLOAD_JOBS = [
  {
    job_name: "keda",
    role: "pod",
    relabel_configs: [
      keep(meta("pod_label_app"), "keda-operator"),
      ...OF_RUNNING_POD,
      { ...copy(meta("pod_ip"), "__address__"), replacement: `\${1}:${KEDA_METRICS_PORT}` },
    ],
  },
  {
    job_name: "kubernetes-pods",
    role: "pod",
    tls_config: { insecure_skip_verify: true },
    relabel_configs: [
      { source_labels: [meta("pod_label_app")], regex: "keda-operator", action: "drop" },
      ...asAnnotated("pod"),
      ...OF_RUNNING_POD,
    ],
  },
  {
    job_name: "kubernetes-services",
    role: "service",
    tls_config: { insecure_skip_verify: true },
    relabel_configs: [
      ...asAnnotated("service"),
      copy(meta("namespace"), "namespace"),
      copy(meta("service_name"), "service"),
    ],
  },
];

const NODE_LABEL = copy(meta("node_name"), "node");

/** For a Prometheus in a pod. */
export function podScrapes(): object {
  const kubelet = {
    kubernetes_sd_configs: [{ role: "node" }],
    scheme: "https",
    // The kubelets of kind and kubeadm sign their own certificates.
    tls_config: { insecure_skip_verify: true },
    authorization: { credentials_file: "/var/run/secrets/kubernetes.io/serviceaccount/token" },
    relabel_configs: [NODE_LABEL],
  };
  return {
    global: { scrape_interval: "5s" },
    scrape_configs: [
      {
        ...kubelet,
        job_name: "kubelet",
        metrics_path: "/metrics/cadvisor",
        scrape_interval: "10s",
      },
      ...WORKLOAD_JOBS.map(({ role, ...job }) => ({ ...job, kubernetes_sd_configs: [{ role }] })),
    ],
  };
}

/** For a Prometheus on this machine, which reaches pods and Services through the Service proxy. */
export function hostScrapes(): object {
  const discover = (role: string): object => ({
    kubernetes_sd_configs: [{ role, kubeconfig_file: "$(KUBECONFIG)" }],
  });
  const proxy = { proxy_url: "$(HTTP_PROXY)" };
  const path = meta(`node_annotation_${USAGE_PATH_ANNOTATION}`);
  return {
    global: { scrape_interval: "2s" },
    scrape_configs: [
      {
        job_name: "kubelet",
        ...discover("node"),
        scrape_interval: "5s",
        relabel_configs: [keep(path, ".+"), copy(path, "__metrics_path__"), NODE_LABEL],
      },
      ...WORKLOAD_JOBS.map(({ role, ...job }) => ({ ...job, ...discover(role), ...proxy })),
      {
        job_name: "annotations",
        ...proxy,
        scrape_interval: "1s",
        honor_labels: true,
        static_configs: [{ targets: [`${hostOf(PROMETHEUS)}:${PORTS.series}`] }],
      },
    ],
  };
}
