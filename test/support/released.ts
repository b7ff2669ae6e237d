// The released Scalebed, built from this repository's history, with today's binaries.
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm, symlink, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { execa, execaSync } from "execa";
import { cacheFolder, packageRoot } from "../../lib/host/folders";
import { withLock } from "../../lib/host/lock";
import { ensureModuleFiles, ensureProgram, type ToolRequest } from "../../lib/host/tools";
import { RECENT_ETCD } from "../../lib/model/versions";
import type { Outcome, Project } from "./project";

const COMMIT = "c49fb7f";

export const historyMissing =
  execaSync("git", ["cat-file", "-e", `${COMMIT}^{commit}`], { cwd: packageRoot(), reject: false })
    .failed &&
  `This clone lacks the released commit ${COMMIT}. Fetch it with: git fetch --unshallow`;

const PROGRAMS: ToolRequest[] = [
  RECENT_ETCD,
  "kube-apiserver",
  "kube-controller-manager",
  "kube-scheduler",
  "kubectl",
  "helm",
  "kwok",
  "keda-operator",
  "keda-adapter",
  "keda-webhooks",
];

/** The release is kept beside Scalebed's cache, with the packages of its own lock file. */
async function builtSource(): Promise<string> {
  const source = path.join(`${cacheFolder()}-released`, COMMIT);
  await mkdir(path.dirname(source), { recursive: true });
  await withLock(source, async () => {
    if (existsSync(source)) return;
    const draft = await mkdtemp(`${source}-`);
    await execa("git", ["archive", COMMIT], { cwd: packageRoot() }).pipe("tar", [
      "-x",
      "-C",
      draft,
    ]);
    await rename(draft, source);
  });
  // Its launcher installs and compiles whatever is missing.
  await execa(path.join(source, "bin", "with-node"), ["true"]);
  return source;
}

async function install(project: Project, source: string): Promise<void> {
  const packages = { scalebed: source, "@pulumi": path.join(source, "node_modules", "@pulumi") };
  for (const [name, folder] of Object.entries(packages)) {
    const link = path.join(project.root, "node_modules", name);
    await rm(link);
    await symlink(folder, link);
  }
}

export class Released {
  private readonly env: Record<string, string>;

  private constructor(
    private readonly source: string,
    private readonly folder: string,
  ) {
    // With no proxy and no modules, a tool that was overlooked fails at once, and is not compiled.
    this.env = {
      SCALEBED_CACHE: path.join(folder, "cache"),
      GOPROXY: "off",
      GOMODCACHE: path.join(folder, "go"),
    };
  }

  static async build(): Promise<Released> {
    const released = new Released(
      await builtSource(),
      await mkdtemp(path.join(os.tmpdir(), "scalebed-released-")),
    );
    await released.fillCache();
    return released;
  }

  /** Runs a command while the project has the released package installed. */
  async scalebed(project: Project, args: string[]): Promise<Outcome> {
    await install(project, this.source);
    try {
      return await project.run(path.join(this.source, "bin", "scalebed"), args, { env: this.env });
    } finally {
      await install(project, packageRoot());
    }
  }

  remove(): Promise<void> {
    return rm(this.folder, { recursive: true, force: true });
  }

  /** Links today's tools into the places where the released code looks for its own. */
  private async fillCache(): Promise<void> {
    const load = createRequire(path.join(this.source, "dist", "lib", "host", "tools", "index.js"));
    const { toolFor, MODULE_FILES } = load("./catalogue");
    const link = async (source: unknown, place: string, target: string) => {
      const folder = path.join(
        this.env.SCALEBED_CACHE,
        "tools",
        path.basename(load("./store").storeFolder(source)),
      );
      await mkdir(path.dirname(path.join(folder, place)), { recursive: true });
      await symlink(target, path.join(folder, place));
      await writeFile(path.join(folder, ".complete"), "");
    };
    for (const request of PROGRAMS) {
      const { source, program } = toolFor(request);
      await link(source, path.join("bin", program), await ensureProgram(request));
    }
    const provider = await ensureProgram("pulumi-resource-kubernetes");
    this.env.PATH = [path.dirname(provider), process.env.PATH].join(path.delimiter);
    // Its other plugins are beside it.
    await link(toolFor("pulumi").source, "bin", path.dirname(await ensureProgram("pulumi")));
    for (const name of ["keda", "kwok"] as const) {
      const files = await ensureModuleFiles(name);
      for (const entry of await readdir(files))
        if (entry !== ".complete") await link(MODULE_FILES[name], entry, path.join(files, entry));
    }
  }
}
