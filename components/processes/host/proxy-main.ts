// The Service proxy's process. It runs in the cluster's folder, and its one argument is its port.
import { readFileSync, rmSync } from "node:fs";
import { KubeClient } from "../../../lib/kube/client";
import { ADMIN_KUBECONFIG } from "../../core/host/dead-cluster";
import { clusterResolver, createProxy } from "./proxy";
import { liveRoutes, PROXY_SOCKET } from "./proxy-site";

const client = new KubeClient(readFileSync(ADMIN_KUBECONFIG, "utf8"));
const inCluster = clusterResolver(client, () => liveRoutes("."));

createProxy(inCluster).listen(Number(process.argv[2]), "127.0.0.1");

// The API server also calls this machine itself: for a kubelet, or a Service that names localhost.
rmSync(PROXY_SOCKET, { force: true });
createProxy((host, port) =>
  ["localhost", "127.0.0.1"].includes(host) ? Promise.resolve(port) : inCluster(host, port),
).listen(PROXY_SOCKET);
