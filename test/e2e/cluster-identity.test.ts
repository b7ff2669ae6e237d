// One address and one kubeconfig, behind which the cluster changes, as when a team rebuilds theirs.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import http from "node:http";
import https from "node:https";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { dataOf } from "../../lib/kube/access/credentials";
import { refOf } from "../../lib/kube/client";
import { currentContext } from "../../lib/model/kubeconfig/current";
import { singleContext } from "../../lib/model/kubeconfig/write";
import { startTestCluster, type TestCluster } from "../support/control-plane";
import { Project } from "../support/project";
import { namespace } from "../support/shared-cluster";
import { storedState } from "../support/state";

let project: Project;
let first: TestCluster;
let second: TestCluster;
let behind: TestCluster;
/** Whoever comes through the door is no longer known. */
let expired = false;
const writes: string[] = [];

const door = http.createServer(async (request, response) => {
  if (expired) return void response.writeHead(401).end();
  const { connection } = behind.client;
  const { method, url } = request;
  if (method !== "GET" && !url!.includes("dryRun=All")) writes.push(`${method} ${url}`);
  const { user } = currentContext(behind.kubeconfig);
  const [cert, key] = [dataOf(user, "client-certificate"), dataOf(user, "client-key")];
  const options = { method, headers: request.headers, ca: connection.authority, cert, key };
  const onward = https.request(
    connection.server + url,
    { ...options, servername: "localhost" },
    (answer) => {
      response.writeHead(answer.statusCode!, answer.headers).flushHeaders();
      answer.pipe(response);
    },
  );
  response.on("close", () => onward.destroy());
  request.pipe(onward.on("error", () => response.destroy()));
});

const ENGINE = ["--yes", "--skip-preview"];
const NAMESPACE = refOf(namespace("e2e"));

async function refused(args: string[], message: string) {
  const { status, all } = await project.pulumi("direct", args, { status: "any" });
  expect(all).toContain(message);
  expect(status).not.toBe(0);
}

beforeAll(async () => {
  [first, second, project] = await Promise.all([
    startTestCluster(),
    startTestCluster(),
    Project.create(),
  ]);
  await once(door.listen(0, "127.0.0.1"), "listening");
  const server = `http://127.0.0.1:${(door.address() as AddressInfo).port}`;
  await project.write("kubeconfig", singleContext("team", { server }, {}));
  await project.writeStack("direct", {
    cluster: { platform: "existing", kubeconfig: "kubeconfig" },
    keda: { mode: "none" },
    tenants: {
      e2e: {
        clusterRoles: {
          nodes: { rules: [{ apiGroups: [""], resources: ["nodes"], verbs: ["list"] }] },
        },
      },
    },
  });
  behind = first;
});

afterAll(async () => {
  door.closeAllConnections();
  door.close();
  await Promise.all([first?.stop(), second?.stop(), project?.remove()]);
});

test("a first preview writes nothing, and the update then succeeds", async () => {
  const { stdout } = await project.scalebed(["up", "direct", "--preview"]);
  expect(stdout).toContain("ClusterRoleBinding");
  expect(writes).toEqual([]);
  await project.scalebed(["up", "direct"]);
  expect(writes.join()).toContain("/api/v1/namespaces");
  // With the stack's very marks on the other cluster, only the identity can tell the two apart.
  const { labels, annotations } = (await first.client.get(NAMESPACE))!.metadata;
  await second.client.create(namespace("e2e", { labels, annotations }));
});

test("an unreachable cluster is an error that keeps the state, though the file names another", async () => {
  const { port } = door.address() as AddressInfo;
  door.close().closeAllConnections();
  const kubeconfig = await readFile(path.join(project.root, "kubeconfig"), "utf8");
  await project.write("kubeconfig", second.kubeconfig);
  const { stderr } = await project.scalebed(["down", "direct"], { status: 1 });
  await project.write("kubeconfig", kubeconfig);
  await once(door.listen(port, "127.0.0.1"), "listening");
  expect(stderr).toMatch(/Cannot reach the cluster.*Nothing was removed/s);
  expect(await storedState(project, "direct")).toContain("kubernetes:core/v1:Namespace");
});

test("another cluster is refused by up, destroy and refresh, and gets no write", async () => {
  behind = second;
  writes.length = 0;
  for (const operation of ["up", "destroy", "refresh"]) {
    await refused([operation, ...ENGINE], "is not the one that this stack was brought up on");
  }
  expect(writes).toEqual([]);
});

test("on its own cluster it goes down, with the file's new credentials in place of expired ones", async () => {
  [behind, expired] = [first, true];
  await project.write("kubeconfig", first.kubeconfig);
  await project.scalebed(["down", "direct"]);
  expect(await first.client.get(NAMESPACE)).toBeUndefined();
  expect(await second.client.get(NAMESPACE)).toBeDefined();
});
