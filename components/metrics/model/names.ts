export const METRICS_NAMESPACE = "scalebed-system";

/** The APIService that HPAs and `kubectl top` read. */
export const RESOURCE_METRICS = "v1beta1.metrics.k8s.io";

// Each names a Deployment, and the process that stands in for its pod.
export const SERVER = "metrics-server";
export const PROMETHEUS = "prometheus";
export const PROMETHEUS_TLS = "prometheus-tls";

/** The ports of Prometheus's Service, by name. */
export const PORTS = { http: 9090, https: 9091, series: 9092 };

export const hostOf = (service: string): string => `${service}.${METRICS_NAMESPACE}.svc`;

export const PROMETHEUS_SERVICE = `http://${hostOf(PROMETHEUS)}:${PORTS.http}`;
