// Downloads, from a loopback server with small stand-ins for the binaries.
import { publishPrometheus } from "../../../rig/makers/releases";
import {
  appendFileSync,
  existsSync,
  globSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  utimesSync,
} from "node:fs";
import { cp, mkdir, writeFile } from "node:fs/promises";
import type { ServerResponse } from "node:http";
import os from "node:os";
import path from "node:path";
import { execa } from "execa";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, vi } from "vitest";
import which from "which";
import { listTools } from "../../../../cli/operations/tools";
import { ensureKeda } from "../../../../components/keda/plan";
import { compiledScript, packageRoot } from "../../../../lib/host/folders";
import { ensureModuleFiles, ensureProgram, ensurePrograms } from "../../../../lib/host/tools";
import { toolFor } from "../../../../lib/host/tools/catalogue";
import { digestOfFolder } from "../../../../lib/host/tools/digests";
import { PINS } from "../../../../lib/host/tools/pins";
import { hostPlatform } from "../../../../lib/host/tools/platform";
import { addressOf, type Download } from "../../../../lib/host/tools/sources";
import { storeFolder } from "../../../../lib/host/tools/store";
import { publishBinaries, publishKeda, publishManifests } from "../../../rig/makers/releases";
import { serveMakers, type Makers } from "../../../rig/makers/server";
import { Site } from "../../../rig/makers/site";
import { printing, useEmptyCache } from "../../../support/tool-cache";

const SYSTEM = "tar gzip sh dirname uname sed ln rm mkdir readlink sleep".split(" ");
const [isLinux, cpu] = [process.platform === "linux", hostPlatform().split("-")[1]];
const realPins = PINS.digests;

const machine = useEmptyCache(Object.fromEntries(SYSTEM.map((name) => [name, which.sync(name)])));
let original: Site;
let site: Site;
let makers: Makers;

const urlOf = (request: Parameters<typeof toolFor>[0]) =>
  addressOf(toolFor(request).sources[0] as Download);
const output = async (file: string | Promise<string>) => (await execa(await file)).stdout;
const bodiesOf = (name: string) => makers.sent.filter((file) => file.endsWith(name));
const HELM = path.basename(urlOf("helm"));

/** Sends the first half of a file. */
function halfOf(file: string, response: ServerResponse, then?: () => void): true {
  const bytes = readFileSync(file);
  response.write(bytes.subarray(0, bytes.length / 2), then);
  return true;
}

/** Installs in a process of its own, which trusts the makers' checksum files. */
function installInChild(programs: string[], env: Record<string, string | undefined> = {}) {
  const script = `require(process.argv[1]).PINS.digests = {};
    require(process.argv[2]).ensurePrograms(process.argv.slice(3))`;
  const modules = ["pins", "index"].map((name) => compiledScript(`lib/host/tools/${name}`));
  return execa(process.execPath, ["-e", script, ...modules, ...programs], { env, reject: false });
}

/** A conda that installs a Helm and a Node which say where they are from. */
function withConda(): void {
  const packaged = machine.onPath("packaged", printing("packaged"));
  const links = `for name in helm node; do ln -s '${packaged}' "$5/bin/$name"; done`;
  machine.onPath("micromamba", { text: `#!/bin/sh\nmkdir -p "$5/bin"\n${links}\n` });
}

beforeAll(async () => {
  original = new Site(mkdtempSync(path.join(os.tmpdir(), "scalebed-site-")));
  await publishBinaries(original, hostPlatform(), printing);
});
afterAll(() => rmSync(original.folder, { recursive: true }));

beforeEach(async () => {
  site = new Site(path.join(machine.folder, "site"));
  await cp(original.folder, site.folder, { recursive: true });
  makers = await serveMakers(site);
  PINS.digests = { ...original.digests };
  vi.stubEnv("SCALEBED_TOOL_MIRROR", makers.mirror);
  vi.stubEnv("SCALEBED_TOOL_SOURCE", "auto");
});
afterEach(() => {
  makers.close();
  PINS.digests = realPins;
});

describe("a release", () => {
  const NAMES = [
    "pulumi",
    "pulumi-resource-kubernetes",
    "kubectl",
    "kube-apiserver",
    "etcd",
    "kwok",
    "helm",
    "kind",
  ] as const;

  it("is taken out of its maker's packing, with all of them under way at once", async () => {
    const held: (() => void)[] = [];
    makers.fault = (file, response) => {
      if (held.push(() => response.end(readFileSync(file))) === NAMES.length)
        held.forEach((send) => send());
      return true;
    };
    const copies = await ensurePrograms(NAMES);
    expect(await Promise.all(copies.map((copy) => output(copy!.path)))).toEqual(NAMES);
    expect(existsSync(path.join(path.dirname(copies[0]!.path), "pulumi-language-nodejs"))).toBe(
      true,
    );
    expect(machine.said).toMatch(
      /^Downloading pulumi, .*kind \(once\)\n(Downloading: .*\n)*Downloaded [\d.]+ MB in \S+\n$/,
    );

    makers.sent.length = 0;
    await ensurePrograms(NAMES);
    expect(makers.sent).toEqual([]);
  });

  it("comes from a folder that has it under its own name", async () => {
    await cp(site.fileOf(urlOf("helm")), path.join(machine.folder, "flat", HELM));
    vi.stubEnv("SCALEBED_TOOL_MIRROR", path.join(machine.folder, "flat"));
    expect(await output(ensureProgram("helm"))).toBe("helm");
    vi.stubEnv("SCALEBED_TOOL_MIRROR", path.join(machine.folder, "typo"));
    await expect(ensureProgram("kind")).rejects.toThrow(/typo, which is not a folder/);
  });

  it.each(["its pin", "the maker's checksum file"])(
    "is refused if it differs from %s, with both values and no fallback",
    async (against) => {
      withConda();
      const url = urlOf("helm");
      if (against !== "its pin") PINS.digests = {};
      await site.archive(url, { [`${hostPlatform()}/helm`]: printing("tampered") });
      await expect(ensureProgram("helm")).rejects.toThrow(
        `expected ${original.digests[url]}\n  received ${site.digests[url]}`,
      );
      expect(machine.cached()).toEqual([]);
    },
  );

  it("is not run when there is nothing to check it against", async () => {
    PINS.digests = {};
    vi.stubEnv("SCALEBED_TOOL_SOURCE", "download");
    await expect(ensureProgram("kwok")).rejects.toThrow(/Cannot verify .*kwok.*no pinned checksum/);
    expect(makers.sent).toEqual([]);
  });

  it("is fetched again when its body breaks off, and is an error when it always does", async () => {
    withConda();
    makers.fault = (file, response) => halfOf(file, response, () => response.destroy());
    await expect(ensureProgram("helm")).rejects.toThrow(/it broke off after \d+ bytes/);
    expect(machine.cached()).toEqual([]);

    const always = makers.fault;
    makers.sent.length = 0;
    makers.fault = (file, response) => makers.sent.length === 1 && always(file, response);
    expect(await output(ensureProgram("helm"))).toBe("helm");
    expect(bodiesOf(HELM)).toHaveLength(2);
  });

  it.each(["../../../../escaped", "/escaped"])("is refused if it has the path %s", async (name) => {
    const url = urlOf("helm");
    const members = { [`${hostPlatform()}/helm`]: printing("helm"), other: printing("other") };
    const target = name.startsWith("/")
      ? path.join(machine.folder, name)
      : `${hostPlatform()}/helm/${name}`;
    await site.archive(url, members, ["-P", `--transform=s,^other$,${target},`]);
    PINS.digests = site.digests;
    await expect(ensureProgram("helm")).rejects.toThrow("leads out of the archive");
    expect(globSync("**/escaped", { cwd: machine.folder })).toEqual([]);
    expect(machine.cached()).toEqual([]);
  });

  it("is downloaded once by two runs at once", async () => {
    const runs = [1, 2].map(() => installInChild(["helm"]));
    // The body waits until the second run has said that it waits.
    const waiting = Promise.any(
      runs.map(
        ({ stderr }) =>
          new Promise((resolve) => stderr.on("data", (text) => /Waiting/.test(text) && resolve(0))),
      ),
    );
    makers.fault = (file, response) =>
      Boolean(waiting.then(() => response.end(readFileSync(file))));
    expect((await Promise.all(runs)).map(({ exitCode }) => exitCode)).toEqual([0, 0]);
    expect(bodiesOf(HELM)).toHaveLength(1);
  });

  it("is not used after a kill in mid-download, and the next run starts it over", async () => {
    const folder = storeFolder(toolFor("helm").sources[0]);
    makers.fault = (file, response) => file.endsWith(HELM) && halfOf(file, response);
    const run = installInChild(["helm"]);
    await vi.waitUntil(() => existsSync(path.join(folder, "download")), { timeout: 30_000 });
    run.kill("SIGKILL");
    await run;
    makers.fault = undefined;
    // The dead run's lock counts for 15 s.
    utimesSync(`${folder}.lock`, 0, 0);
    expect(await output(ensureProgram("helm"))).toBe("helm");
    expect(bodiesOf(HELM)).toHaveLength(2);
  });
});

describe.runIf(isLinux)("an image", () => {
  const blobs = () => globSync(path.join(site.folder, "v2/kedacore/keda/blobs/*"));

  it.each(["a registry", "a folder"])(
    "gives this CPU's file from its last layer, in %s",
    async (kind) => {
      if (kind === "a folder") vi.stubEnv("SCALEBED_TOOL_MIRROR", site.folder);
      else PINS.digests = {};
      expect(await output(ensureProgram("keda-operator"))).toBe("keda-operator");
      expect(makers.sent.filter((file) => file.includes("blobs"))).toHaveLength(
        kind === "a folder" ? 0 : 1,
      );
    },
  );

  it("is searched from its last layer down", async () => {
    const layers = [
      { manager: printing("hidden") },
      { manager: printing("kueue") },
      { other: printing("") },
    ];
    await site.image(urlOf("kueue"), { [cpu]: layers });
    expect(await output(ensureProgram("kueue"))).toBe("kueue");
  });

  it("is refused if a layer or the pinned index was changed", async () => {
    for (const blob of blobs()) appendFileSync(blob, "\0");
    await expect(ensureProgram("keda-operator")).rejects.toThrow(/blobs.* has the wrong checksum/);
    const pin = PINS.digests[urlOf("keda-operator")];
    appendFileSync(path.join(site.folder, "v2/kedacore/keda/manifests", pin), " ");
    await expect(ensureProgram("keda-operator")).rejects.toThrow(`expected ${pin}`);
    expect(machine.cached()).toEqual([]);
  });

  it("gives the KEDA that is asked for, and the built one only when it cannot", async () => {
    const built = storeFolder(toolFor("keda-operator").sources[1]);
    await mkdir(built);
    await writeFile(path.join(built, ".complete"), "");
    expect(await ensureKeda("2.20.2")).toBe("2.19.0");
    await publishKeda(site, "2.20.2", cpu, (name) => printing(`${name} 2.20.2`));
    expect(await ensureKeda("2.20.2")).toBe("2.20.2");
    const adapter = ensureProgram({ program: "keda-adapter", version: "2.20.2" });
    expect(await output(adapter)).toBe("keda-adapter 2.20.2");
  });
});

it("checks manifests by the content of their folder", async () => {
  const stages = path.join(machine.folder, "stages");
  await mkdir(path.join(stages, "pod"), { recursive: true });
  await writeFile(path.join(stages, "pod", "ready.yaml"), "kind: Stage");
  await publishManifests(site, stages, stages);
  PINS.digests = { ...realPins, [urlOf({ manifests: "kwok" })]: await digestOfFolder(stages) };
  const folder = await ensureModuleFiles("kwok");
  expect(globSync("**/*.*", { cwd: folder })).toEqual(["pod/ready.yaml"]);
  await expect(ensureModuleFiles("keda")).rejects.toThrow(/folder config of .* wrong checksum/);
});

describe("the fallback", () => {
  it.each([
    ["no network", () => makers.close(), "ECONNREFUSED"],
    ["a missing file", () => rmSync(site.fileOf(urlOf("helm"))), "answered 404"],
  ])("follows %s, says why, and is kept", async (_, cause, reason) => {
    withConda();
    cause();
    expect(await output(ensureProgram("helm"))).toBe("packaged");
    expect(machine.said).toMatch(new RegExp(`${reason}.*\nFalling back to .* for helm`));
    machine.said = "";
    await ensureProgram("helm");
    expect(machine.said).toBe("");
  });

  it("is ruled out by the source download, and is all that the source build uses", async () => {
    withConda();
    rmSync(site.fileOf(urlOf("kind")));
    vi.stubEnv("SCALEBED_TOOL_SOURCE", "download");
    await expect(ensureProgram("kind")).rejects.toThrow(/needs kind .*answered 404/);
    vi.stubEnv("SCALEBED_TOOL_SOURCE", "build");
    expect(await output(ensureProgram("helm"))).toBe("packaged");
    expect(makers.sent).toEqual([]);
  });

  it("may be lacking for an optional binary", async () => {
    rmSync(site.fileOf(urlOf("kind")));
    const copies = await ensurePrograms(["helm"], ["kind"]);
    expect(copies.map((copy) => copy?.version)).toEqual(["3.19.0", undefined]);
    expect(machine.said).toContain("Going on without kind.");
  });
});

/** The variables with which the makers' own addresses lead to the loopback server, and nowhere else. */
const throughProxy = () => ({
  SCALEBED_TOOL_MIRROR: "",
  ...Object.fromEntries(
    ["https_proxy", "HTTPS_PROXY", "http_proxy"].map((name) => [name, makers.proxy]),
  ),
  no_proxy: "",
  NO_PROXY: "",
  NODE_EXTRA_CA_CERTS: makers.authority,
});

describe("behind a proxy", () => {
  it("the makers' own addresses are used", async () => {
    const programs = ["pulumi", "kubectl", "helm", ...(isLinux ? ["keda-operator"] : [])];
    const { exitCode, stderr } = await installInChild(programs, throughProxy());
    expect(exitCode, stderr).toBe(0);
    expect(machine.cached()).toHaveLength(programs.length);
    expect([...makers.tunnels]).toEqual(
      expect.arrayContaining(["github.com:443", "dl.k8s.io:443"]),
    );
  });

  it("an unknown authority is named as the cause", async () => {
    const { stderr } = await installInChild(["helm"], {
      ...throughProxy(),
      NODE_EXTRA_CA_CERTS: undefined,
    });
    expect(stderr).toMatch(/Cannot download https:\/\/get\.helm\.sh.*set NODE_EXTRA_CA_CERTS/);
  });
});

it.each(["darwin-arm64", "darwin-amd64"])(
  "on %s only what comes in an image is compiled",
  async (platform) => {
    await publishBinaries(site, platform, printing);
    await publishPrometheus(site, platform, printing);
    // The servers have no checksum files there, only GitHub's record of their release.
    PINS.digests = Object.fromEntries(
      Object.entries(site.digests).filter(([url]) => !url.includes("kwok-ci")),
    );
    // The site has no manifests.
    await expect(listTools(undefined, { platform, install: true })).rejects.toThrow(
      /^(Cannot verify \S+\/archive\/.*\n?){3}$/,
    );
    const { tools } = await listTools(undefined, { platform });
    const binaries = tools.filter(({ name }) => !name.endsWith("-manifests"));
    const missing = binaries.filter(({ path }) => path === null);
    expect(missing.map(({ name, source }) => `${name}: ${source}`)).toEqual([
      ...[
        "keda-operator",
        "keda-adapter",
        "keda-webhooks",
        "kueue",
        "metrics-server",
        "flagger",
      ].map((name) => `${name}: build`),
      "go: download",
    ]);
    for (const { name, path } of binaries) if (path) expect(await output(path)).toBe(name);
    const checkOf = (name: string) => tools.find((each) => each.name === name)?.verifiedBy;
    expect(["kube-apiserver", "etcd", "kueue"].map(checkOf)).toEqual([
      "checksum file",
      "pin",
      "go.sum",
    ]);
  },
);

describe("in a copy of the package", () => {
  let copy: string;
  const pinsFile = () => path.join(copy, "tools", "pins.json");
  const pinned = () => JSON.parse(readFileSync(pinsFile(), "utf8")).digests;

  beforeEach(async () => {
    copy = path.join(machine.folder, "package");
    const parts = [
      "package.json",
      "bin",
      "dist/lib",
      "dist/libraries",
      "tools/pin.mjs",
      "tools/install-node.mjs",
      "tools/conda.json",
      "tools/pins.json",
    ];
    for (const part of parts)
      await cp(path.join(packageRoot(), part), path.join(copy, part), { recursive: true });
    await execa("ln", ["-s", path.join(packageRoot(), "node_modules"), copy]);
  });

  const pin = (...args: string[]) =>
    execa(
      process.execPath,
      [path.join(copy, "tools", "pin.mjs"), "--platform", hostPlatform(), ...args],
      { reject: false },
    );

  it("the maintainer's script adds pins, and changes one only when told to", async () => {
    const [helm, provider] = [urlOf("helm"), urlOf("pulumi-resource-kubernetes")];
    await writeFile(
      pinsFile(),
      JSON.stringify({ ...PINS, digests: { ...realPins, [provider]: undefined, gone: "" } }),
    );
    const refused = await pin("helm", "pulumi-resource-kubernetes");
    expect([refused.exitCode, refused.stdout]).toEqual([1, `added ${provider}`]);
    expect(refused.stderr).toContain(`expected ${realPins[helm]}`);
    expect(pinned()).toEqual({ ...realPins, [provider]: original.digests[provider] });
    expect((await pin("--replace", "helm")).stdout).toBe(`changed ${helm}`);
    expect(pinned()[helm]).toBe(original.digests[helm]);
  });

  describe("the launcher, given an old Node,", () => {
    const launch = (env = {}) =>
      execa(path.join(copy, "bin", "with-node"), ["node"], { env, reject: false });
    const pinSite = () => writeFile(pinsFile(), JSON.stringify(PINS, undefined, 2));

    beforeEach(() => {
      const text = `#!/bin/sh\n[ "$1" != --version ] || { echo v20.1.0; exit; }\nexec '${process.execPath}' "$@"\n`;
      machine.onPath("node", { text });
    });

    it("downloads one once for two runs, through a proxy, past the lock of a dead run", async () => {
      await pinSite();
      const dead = execa("sh", ["-c", ":"]);
      await dead;
      await execa("ln", [
        "-s",
        String(dead.pid),
        path.join(process.env.SCALEBED_CACHE!, "tools", "node.lock"),
      ]);
      const runs = await Promise.all([1, 2].map(() => launch(throughProxy())));
      expect(runs.map(({ stdout }) => stdout)).toEqual(["node", "node"]);
      expect(bodiesOf(".tar.gz")).toHaveLength(1);
      expect(machine.cached()).toEqual([path.basename(storeFolder(toolFor("node").sources[0]))]);
    });

    it("refuses one with the wrong checksum, and does not fall back", async () => {
      withConda();
      const { exitCode, stderr } = await launch();
      expect(exitCode).toBe(1);
      expect(stderr).toContain(
        `expected ${realPins[urlOf("node")]}\n  received ${original.digests[urlOf("node")]}`,
      );
      expect(stderr).not.toContain("conda-forge");
    });

    it("falls back to conda-forge with no network", async () => {
      withConda();
      makers.close();
      const { stdout, stderr } = await launch();
      expect(stdout).toBe("packaged");
      expect(stderr).toMatch(/ECONNREFUSED.*\nInstalling Node \S+ from conda-forge/);
    });
  });
});
