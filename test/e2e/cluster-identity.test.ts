// One address and one kubeconfig, behind which the cluster changes, as when a team rebuilds theirs.
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import type { AddressInfo } from "node:net";
import { afterAll, beforeAll, expect, test } from "vitest";
import { refOf } from "../../lib/kube/client";
import { singleContext } from "../../lib/model/kubeconfig/write";
import { startTestCluster, type TestCluster } from "../support/control-plane";
import { Project } from "../support/project";
import { namespace } from "../support/shared-cluster";

let project: Project;
let first: TestCluster;
let second: TestCluster;
/** Undefined while nothing answers. */
let behind: TestCluster | undefined;
const writes: string[] = [];

const door = http.createServer(async (request, response) => {
  if (!behind) return void request.destroy();
  const { connection } = behind.client;
  const { method, url } = request;
  if (method !== "GET" && !url!.includes("dryRun=All")) writes.push(`${method} ${url}`);
  const options: https.RequestOptions = { method, headers: request.headers };
  await connection.config.applyToHTTPSOptions(options);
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
  await project.write(
    "kubeconfig",
    singleContext("team", { server, "insecure-skip-tls-verify": true }, {}),
  );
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
  // With the stack's very marks on the other cluster, only the identity can tell the two apart.
  const { labels, annotations } = (await first.client.get(NAMESPACE))!.metadata;
  await second.client.create(namespace("e2e", { labels, annotations }));
});

test("an unreachable cluster is an error that keeps the state", async () => {
  behind = undefined;
  const { stderr } = await project.scalebed(["down", "direct"], { status: 1 });
  expect(stderr).toMatch(/Cannot reach the cluster.*Nothing was removed/s);
  const { stdout } = await project.pulumi("direct", ["stack", "export"]);
  expect(stdout).toContain("kubernetes:core/v1:Namespace");
});

test("another cluster is refused by up, destroy and refresh, and gets no write", async () => {
  behind = second;
  writes.length = 0;
  for (const operation of ["up", "destroy", "refresh"]) {
    await refused([operation, ...ENGINE], "is not the one that this stack was brought up on");
  }
  expect(writes).toEqual([]);
});

test("back on its own cluster, it goes down", async () => {
  behind = first;
  await project.scalebed(["down", "direct"]);
  expect(await first.client.get(NAMESPACE)).toBeUndefined();
  expect(writes).toContain("DELETE /api/v1/namespaces/e2e");
});
