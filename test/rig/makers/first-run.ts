// A user's first run, with the real binaries on a loopback server.
import { existsSync, globSync } from "node:fs";
import { copyFile, mkdir, readFile, realpath, rm, symlink, writeFile } from "node:fs/promises";
import path from "node:path";
import which from "which";
import { moduleRelease } from "../../../components/keda/model/manifests";
import { DEFAULT_KEDA_NAMESPACE } from "../../../components/keda/model/versions";
import { isInCache } from "../../../lib/host/folders";
import { moduleManifests } from "../../../lib/host/module-manifests";
import { ensureModuleFiles, ensureProgram, type Program } from "../../../lib/host/tools";
import { hostPlatform } from "../../../lib/host/tools/platform";
import { KEDA_PROGRAMS, RECENT_ETCD } from "../../../lib/model/versions";
import type { Adopter } from "../../support/adopter";
import { profileWith } from "../../support/mocks";
import { publishBinaries, publishManifests } from "./releases";
import { serveMakers, type Makers } from "./server";
import { Site, type Members } from "./site";

const BINARIES: Program[] = [
  "pulumi",
  "pulumi-resource-kubernetes",
  "kubectl",
  "kube-apiserver",
  "kube-controller-manager",
  "kube-scheduler",
  "kwok",
  "helm",
  "kind",
  ...KEDA_PROGRAMS,
];

/** What any Linux or macOS has, and Node with npm. Go, conda, curl and kubectl are not among them. */
const COMMANDS =
  "node npm npx sh env dirname readlink uname sed find ln rm mkdir sleep ps tar gzip";

const launcherOf = (file: string) => ({ text: `#!/bin/sh\nexec '${file}' "$@"\n` });

/** Serves the binaries that the tests use as the makers' releases. */
export async function serveRealBinaries(folder: string): Promise<{ site: Site; makers: Makers }> {
  await mkdir(folder);
  const files: Members = { etcd: await ensureProgram(RECENT_ETCD) };
  for (const name of BINARIES) files[name] = await ensureProgram(name);
  // The built Node host and conda-forge's Node need the files beside them, so a launcher stands in for
  // each. Their bulk is in the archives all the same.
  const bin = path.dirname(await ensureProgram("pulumi"));
  const host = path.join(bin, "pulumi-nodejs-host");
  files["pulumi-language-nodejs"] = launcherOf(path.join(bin, "pulumi-language-nodejs"));
  files["pulumi-resource-pulumi-nodejs"] = path.join(bin, "pulumi-resource-pulumi-nodejs");
  files.node = launcherOf(process.execPath);
  const [nodeLibrary = process.execPath] = (process.report.getReport() as any).sharedObjects.filter(
    (file: string) => file.includes("libnode"),
  );
  const site = new Site(folder);
  await publishBinaries(site, hostPlatform(), (name) => files[name], {
    pulumi: existsSync(host) ? { "pulumi/bulk": host } : {},
    node: { "bulk/node": nodeLibrary },
  });
  await publishManifests(site, await ensureModuleFiles("keda"), await ensureModuleFiles("kwok"));
  return { site, makers: await serveMakers(site) };
}

/**
 * Publishes our KEDA under another version: its images, and a chart of its objects at the top of the
 * site's folder. Returns the chart's digest.
 */
export async function publishOtherKeda(site: Site, version: string): Promise<string> {
  for (const tag of globSync(path.join(site.folder, "v2/kedacore/*/manifests/2.19.0"))) {
    await copyFile(tag, path.join(path.dirname(tag), version));
  }
  const settings = { version, namespace: DEFAULT_KEDA_NAMESPACE };
  const objects = moduleRelease(await moduleManifests("keda", "default"), settings, profileWith());
  const listed = await site.archive(`keda-${version}.tgz`, {
    "keda/Chart.yaml": { text: `apiVersion: v2\nname: keda\nversion: ${version}\n` },
    "keda/templates/all.yaml": {
      text: objects.map((each) => JSON.stringify(each)).join("\n---\n"),
    },
  });
  return listed.split(" ")[0];
}

/** Pins the site's binaries in a checkout. The manifests' pins stay, because those files are the real ones. */
export async function pinSite(checkout: string, site: Site): Promise<void> {
  const file = path.join(checkout, "tools", "pins.json");
  const pins = JSON.parse(await readFile(file, "utf8"));
  for (const address of Object.keys(pins.digests)) {
    if (!address.includes("/archive/")) pins.digests[address] = site.digests[address];
  }
  await writeFile(file, JSON.stringify(pins, undefined, 2));
}

/** The variables of a machine with empty caches, that has nothing but its own Node. */
export async function bareMachine(user: Adopter, makers: Makers): Promise<Record<string, string>> {
  const bin = path.join(user.root, "bare");
  await rm(bin, { recursive: true, force: true });
  await mkdir(bin);
  for (const name of COMMANDS.split(" ")) {
    const [own] = (await which(name, { all: true })).filter((file) => !isInCache(file));
    await symlink(await realpath(own), path.join(bin, name));
  }
  return {
    PATH: bin,
    SCALEBED_CACHE: path.join(user.root, "cache"),
    PULUMI_HOME: path.join(user.root, "pulumi-home"),
    SCALEBED_TOOL_MIRROR: makers.mirror,
    SCALEBED_TOOL_SOURCE: "auto",
  };
}
