import { expect, test } from "vitest";
import {
  launchOf,
  proxyVariables,
  withPlaces,
} from "../../../../components/processes/model/launch";
import {
  podSources,
  variablesOf,
  volumesOf,
} from "../../../../components/processes/model/pod-inputs";

function pod(container: object, volumes: object[] = []): any {
  const main = { name: "main", ...container };
  return {
    template: { metadata: { labels: { app: "a" } }, spec: { containers: [main], volumes } },
    container: main,
    identity: { name: "a-1", uid: "u", namespace: "ns" },
    account: { token: "token", authority: "ca" },
    sources: { "ConfigMap/map": { a: btoa("1"), b: btoa("2") }, "Secret/key": { k: btoa("s") } },
  };
}

test("variables come from every source that Kubernetes has, and later ones win", () => {
  const from = (name: string, valueFrom: object) => ({ name, valueFrom });
  const env = [
    { name: "X_a", value: "$(X_b) $$(X_b) $(LATER)" },
    from("KEY", { secretKeyRef: { name: "key", key: "k" } }),
    from("NONE", { configMapKeyRef: { name: "gone", key: "k", optional: true } }),
    from("APP", { fieldRef: { fieldPath: "metadata.labels['app']" } }),
    from("IP", { fieldRef: { fieldPath: "status.podIP" } }),
    from("CPUS", { resourceFieldRef: { resource: "limits.cpu", divisor: "0" } }),
    from("LATER", { resourceFieldRef: { resource: "limits.memory", divisor: "1Mi" } }),
  ];
  const resources = { limits: { cpu: "1500m", memory: "1Gi" } };
  const envFrom = [{ prefix: "X_", configMapRef: { name: "map" } }];
  expect(variablesOf(pod({ env, envFrom, resources }))).toEqual({
    ...{ X_a: "2 $(X_b) $(LATER)", X_b: "2", KEY: "s", APP: "a" },
    ...{ IP: "127.0.0.1", CPUS: "2", LATER: "1024" },
  });
});

test("a missing Secret or key is named", () => {
  const needing = (secretKeyRef: object) => () =>
    variablesOf(pod({ env: [{ name: "A", valueFrom: { secretKeyRef } }] }));
  expect(needing({ name: "gone", key: "k" })).toThrow("Secret ns/gone, which does not exist");
  expect(needing({ name: "key", key: "other" })).toThrow("the key other");
});

test("volumes become files, with items, subPath and projections", () => {
  const volumes = [
    { name: "map", configMap: { name: "map" } },
    {
      name: "all",
      projected: { sources: [{ secret: { name: "key", items: [{ key: "k", path: "in/k" }] } }] },
    },
    { name: "ours", secret: { secretName: "replaced" } },
    { name: "scratch", emptyDir: {} },
  ];
  const volumeMounts = [
    { name: "map", mountPath: "/etc/one.txt", subPath: "a" },
    { name: "all", mountPath: "/all/" },
    { name: "ours", mountPath: "/certs" },
    { name: "scratch", mountPath: "/tmp" },
    { name: "scratch", mountPath: "/data" },
  ];
  const given = pod({ volumeMounts }, volumes);
  expect(podSources(given.template, given.container, ["/certs"]).map(({ name }) => name)).toEqual([
    "map",
    "key",
  ]);
  const { files, folders } = volumesOf(given, ["/certs"]);
  expect(Object.entries(files).slice(3)).toEqual([
    ["/etc/one.txt", btoa("1")],
    ["/all/in/k", btoa("s")],
  ]);
  expect(folders.slice(1)).toEqual(["/all", "/data"]);
});

test.each([
  ["--dir=/certs", "--dir=A"],
  ["/certs/tls.crt,/certs/more/x", "A/tls.crt,B/x"],
  ["file:///certs/x", "file://A/x"],
  ["/certs-old /my/certs https://certs/x", "/certs-old /my/certs https://certs/x"],
])("the mount paths in %s become %s", (text, expected) => {
  expect(withPlaces(text, { "/certs": "A", "/certs/more": "B" })).toBe(expected);
});

test("a process's own arguments follow the container's, and only they take ports", () => {
  const container = {
    command: ["/manager", "--early"],
    args: ["--at=$(WHERE)", "{port.80}"],
    env: [{ name: "WHERE", value: "/etc/x" }],
    ports: [{ name: "web", containerPort: 80 }],
  };
  const process: any = {
    leading: ["run"],
    args: ["--a={port.web}", "--b={port.80}"],
    env: { P: "{port.80}" },
  };
  const around = { ports: { 80: 20_001 }, places: { "/etc/x": "/here" }, variables: { P: "" } };
  expect(launchOf(process, pod(container), around)).toMatchObject({
    args: ["run", "--early", "--at=/here", "{port.80}", "--a=20001", "--b=20001"],
    env: { WHERE: "/here", P: "20001" },
  });
});

test("a process may inherit only some of the container's arguments", () => {
  const around = { ports: {}, places: {}, variables: {} };
  const process: any = { inherits: "^--old", args: ["--own"] };
  expect(launchOf(process, pod({ args: ["--old=1", "--new=2"] }), around).args).toEqual([
    "--old=1",
    "--own",
  ]);
});

test("the user's NO_PROXY adds hosts, but cannot take the cluster's Services off the proxy", () => {
  const direct = proxyVariables(1, "*,.svc,.cluster.local,metrics.acme").NO_PROXY!.split(",");
  expect(direct).toEqual(expect.arrayContaining([".com", ".de", "metrics.acme"]));
  expect(direct.filter((host) => /\*|svc|local$/.test(host))).toEqual([]);
});
