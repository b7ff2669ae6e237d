// Prometheus's configuration: what it scrapes, and how often.
import { USAGE_PATH_ANNOTATION } from "../../core/model/pod-behaviour";
import { hostOf, PORTS, PROMETHEUS } from "./names";

const KEDA_METRICS_PORT = 8080;

const meta = (name: string): string => `__meta_kubernetes_${name.replace(/\W/g, "_")}`;
const asked = (key: string): string => meta(`pod_annotation_prometheus.io/${key}`);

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

/** The pods' certificates are not for their addresses. They are sent no credentials. */
const POD_JOBS = [
  {
    job_name: "keda",
    relabel_configs: [
      keep(meta("pod_label_app"), "keda-operator"),
      ...OF_RUNNING_POD,
      { ...copy(meta("pod_ip"), "__address__"), replacement: `\${1}:${KEDA_METRICS_PORT}` },
    ],
  },
  {
    job_name: "kubernetes-pods",
    tls_config: { insecure_skip_verify: true },
    relabel_configs: [
      keep(asked("scrape"), "true"),
      { source_labels: [meta("pod_label_app")], regex: "keda-operator", action: "drop" },
      { action: "labelmap", regex: `${meta("pod_label_")}(.+)` },
      ...OF_RUNNING_POD,
      copy(asked("scheme"), "__scheme__", "(https?)"),
      copy(asked("path"), "__metrics_path__"),
      {
        source_labels: ["__address__", asked("port")],
        regex: String.raw`(\[.+\]|[^:]+)(?::\d+)?;(\d+)`,
        replacement: "${1}:${2}",
        target_label: "__address__",
      },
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
      ...POD_JOBS.map((job) => ({ ...job, kubernetes_sd_configs: [{ role: "pod" }] })),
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
      ...POD_JOBS.map((job) => ({ ...job, ...discover("pod"), ...proxy })),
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
