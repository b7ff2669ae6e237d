// An office's machine: the cluster's name means something only to the proxy, and a plugin logs in.
import { chmod } from "node:fs/promises";
import { expect, onTestFinished, test } from "vitest";
import { refOf } from "../../lib/kube/client";
import { currentEntries } from "../../lib/model/kubeconfig/contexts";
import { singleContext } from "../../lib/model/kubeconfig/write";
import { startTestCluster } from "../support/control-plane";
import { Project } from "../support/project";
import { httpProxy } from "../support/proxies";
import { namespace } from "../support/shared-cluster";

test("a cluster that kubectl reaches only through a proxy takes a tenant, and gives it up", async () => {
  const real = await startTestCluster();
  onTestFinished(() => real.stop());
  const proxy = await httpProxy(Number(new URL(real.client.connection.server).port));
  onTestFinished(proxy.close);
  const address = `http://${proxy.host}`;
  const project = await Project.create({
    HTTPS_PROXY: undefined,
    NO_PROXY: undefined,
    https_proxy: address,
    http_proxy: address,
    no_proxy: "localhost",
  });
  onTestFinished(() => project.remove());

  const { cluster, user } = currentEntries(real.kubeconfig);
  const pem = (key: string) => Buffer.from(String(user[key]), "base64").toString();
  const apiVersion = "client.authentication.k8s.io/v1beta1";
  const status = {
    clientCertificateData: pem("client-certificate-data"),
    clientKeyData: pem("client-key-data"),
  };
  const credential = JSON.stringify({ apiVersion, kind: "ExecCredential", status });
  const login = `#!/bin/sh\nset -u\n: "$KUBERNETES_EXEC_INFO"\ncat <<'END'\n${credential}\nEND\n`;
  await chmod(await project.write("login", login), 0o755);
  const far = { ...cluster, server: "https://api.cluster.invalid", "tls-server-name": "localhost" };
  await project.write(
    "kubeconfig",
    singleContext("office", far, { exec: { apiVersion, command: "./login" } }),
  );
  await project.writeStack("office", {
    cluster: { platform: "existing", kubeconfig: "kubeconfig" },
    keda: { mode: "none" },
    tenants: { e2e: {} },
  });

  await project.scalebed(["up", "office"]);
  const { stdout } = await project.inShell("office", [
    "kubectl",
    "get",
    "namespace",
    "e2e",
    "-o",
    "name",
  ]);
  expect(stdout).toBe("namespace/e2e");
  await project.pulumi("office", ["preview", "--expect-no-changes"]);
  await project.scalebed(["down", "office"]);
  expect(await real.client.get(refOf(namespace("e2e")))).toBeUndefined();
  expect([...new Set(proxy.targets)]).toEqual(["api.cluster.invalid:443"]);
});
