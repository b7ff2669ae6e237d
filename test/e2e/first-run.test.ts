import { readdir, readFile } from "node:fs/promises";
import path from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ensureProgram } from "../../lib/host/tools";
import { digestOfFolder } from "../../lib/host/tools/digests";
import { copyModuleFiles } from "../../lib/host/tools/go";
import { MANIFEST_SETS, manifestSources } from "../../lib/host/tools/manifests";
import { pinOf } from "../../lib/host/tools/pins";
import { bareMachine, pinSite, publishOtherKeda, serveRealBinaries } from "../rig/makers/first-run";
import type { Makers } from "../rig/makers/server";
import { Adopter } from "../support/adopter";

let user: Adopter;
let makers: Makers | undefined;

beforeAll(async () => {
  user = await Adopter.create();
});
afterAll(async () => {
  makers?.close();
  await user.remove(["source"]);
});

test("npm start needs nothing but Node and the makers' downloads", async () => {
  const checkout = await user.copySource("1.0.0");
  const served = await serveRealBinaries(path.join(user.root, "site"));
  makers = served.makers;
  await pinSite(checkout, served.site);
  const env = await bareMachine(user, makers);

  const said = await user.sh("source", "npm start 2>&1", env);
  expect(said).toMatch(/^Downloaded \d{3}\.\d MB in/m);
  expect(said).toContain("is up, with KEDA 2.19.0");
  expect(said).not.toMatch(/conda-forge|Building|warning/i);
  expect(
    said.match(/^Downloading .*\(once\)$/gm)?.filter((line) => !/Node/.test(line)),
  ).toHaveLength(1);

  const hint = /^Use it: +(.*)$/m.exec(said)![1];
  const versions = "helm version --short && kind version && pulumi preview --expect-no-changes";
  const shown = await user.sh("source", `${hint} && ${versions}`, env);
  expect(shown).toMatch(/^v3\.\d+.*\nkind v0\./m);

  // Images hold binaries for Linux only.
  if (process.platform === "linux") {
    const digest = await publishOtherKeda(served.site, "2.99.0");
    const other = `bin/scalebed up local --set keda.version=2.99.0 --set keda.digest=${digest} 2>&1`;
    const updated = await user.sh("source", other, {
      ...env,
      SCALEBED_CHART_MIRROR: served.site.folder,
    });
    expect(updated).toMatch(/KEDA +2\.99\.0 in/);
    const { stdout: running } = await execa("ps", ["-eww", "-o", "args"]);
    expect(running).toContain(path.join(env.SCALEBED_CACHE, "tools", "keda-adapter-2.99.0-"));
    expect(running).not.toContain(path.join(env.SCALEBED_CACHE, "tools", "keda-adapter-2.19.0-"));
  }

  await user.sh("source", /^Remove it: +(.*)$/m.exec(said)![1], env);
  const folders = await readdir(path.join(env.SCALEBED_CACHE, "tools"));
  expect(folders.filter((name) => !/-(amd64|arm64)$|-manifests-[\d.]+$/.test(name))).toEqual([]);
});

test.each(MANIFEST_SETS)(
  "the pin of %s's manifests is that of its Go module's files",
  async (set) => {
    const [download, goFiles] = manifestSources(set);
    const folder = path.join(user.root, set);
    await copyModuleFiles(await ensureProgram("go"), goFiles, folder);
    expect(await digestOfFolder(folder)).toBe(pinOf(download));
    const sums = await readFile(path.join("tools", "go", goFiles.module, "go.sum"), "utf8");
    expect(sums).toContain(`${goFiles.from} v${download.version} h1:`);
  },
);
