// The objects and the process of the program in probe-program.mjs.
import { readFileSync } from "node:fs";
import path from "node:path";
import { packageRoot } from "../../lib/host/folders";

export const PROBE = readFileSync(
  path.join(packageRoot(), "test/support/probe-program.mjs"),
  "utf8",
);

const labels = { app: "probe" };

export const probeProcess = (namespace: string, ...args: string[]) => ({
  deployment: `${namespace}/probe`,
  command: ["node", "./probe.mjs"],
  args: ["--port={port.web}", ...args],
  env: { LEVEL: "debug" },
});

export function probeObjects(settings: string, secret: Record<string, string> = {}): any[] {
  const metadata = { name: "probe" };
  const container = {
    name: "main",
    image: "probe",
    args: ["--settings=/etc/probe/settings.txt", "--certs=/certs"],
    ports: [{ name: "web", containerPort: 8080 }],
    env: [
      { name: "LEVEL", value: "info" },
      { name: "HERE", valueFrom: { fieldRef: { fieldPath: "metadata.namespace" } } },
    ],
    volumeMounts: [
      { name: "settings", mountPath: "/etc/probe" },
      { name: "certs", mountPath: "/certs" },
    ],
  };
  const volumes = [
    { name: "settings", configMap: metadata },
    { name: "certs", secret: { secretName: "probe" } },
  ];
  const ports = [
    { name: "web", port: 80, targetPort: "web" },
    { name: "webhook", port: 443, targetPort: 9443 },
  ];
  const template = {
    metadata: { labels },
    spec: { containers: [container], volumes, tolerations: [{ operator: "Exists" }] },
  };
  return [
    { apiVersion: "v1", kind: "ConfigMap", metadata, data: { "settings.txt": settings } },
    { apiVersion: "v1", kind: "Secret", metadata, stringData: secret },
    { apiVersion: "v1", kind: "Service", metadata, spec: { selector: labels, ports } },
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata,
      spec: { selector: { matchLabels: labels }, template },
    },
  ];
}
