import { afterAll, beforeAll, expect, test } from "vitest";
import { Project } from "../../support/project";

let project: Project;

beforeAll(async () => {
  // Listing fetches nothing. If it did, it would look in a folder.
  project = await Project.create({
    SCALEBED_TOOL_SOURCE: "auto",
    SCALEBED_TOOL_MIRROR: "stacks",
  });
  await project.writeStack("dev", {
    cluster: { platform: "local", kubernetesVersion: "1.35" },
    keda: { version: "2.20.2" },
  });
});
afterAll(() => project.remove());

test("lists the versions that a stack names, and how each is verified", async () => {
  const platform = process.arch === "x64" ? "linux-arm64" : "linux-amd64";
  const { stdout } = await project.scalebed(["tools", "dev", "--platform", platform, "--json"]);
  const { tools } = JSON.parse(stdout);
  const named = (name: string) => tools.filter((tool: any) => tool.name === name);
  const pinned = { digest: expect.stringMatching(/^sha256:/), verifiedBy: "pin", path: null };
  const url = `https://dl.k8s.io/release/v1.35.0/bin/${platform.replace("-", "/")}/kube-apiserver`;
  expect(named("kube-apiserver")).toMatchObject([{ ...pinned, source: "download", url }]);
  expect(named("keda-operator")).toMatchObject([
    { ...pinned, version: "2.20.2", source: "image", url: "ghcr.io/kedacore/keda:2.20.2" },
  ]);
  expect(named("helm")).toHaveLength(1);
  expect(["go", "kueue", "keda-manifests"].flatMap(named)).toEqual([]);
});

test("refuses a system that has no binaries", async () => {
  const { stderr } = await project.scalebed(["tools", "--platform", "windows-amd64"], {
    status: 2,
  });
  expect(stderr).toContain('no binaries for "windows-amd64". Use one of linux-amd64,');
});
