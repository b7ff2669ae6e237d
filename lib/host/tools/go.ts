import { chmod, copyFile, mkdir, readdir, rename } from "node:fs/promises";
import path from "node:path";
import { removeTree } from "../files";
import { run } from "../run";
import type { GoBuild, GoFiles } from "./catalogue";
import { withProgress } from "./progress";
import { goModuleFolder } from "./store";

const GO_ENV = {
  CGO_ENABLED: "0",
  GOFLAGS: "-mod=readonly -buildvcs=false",
  GOWORK: "off",
  GOOS: undefined,
  GOARCH: undefined,
  // A module may need a newer Go than the one at hand; Go then fetches it, checksum-verified.
  GOTOOLCHAIN: "auto",
  // The compiler spends much of its time collecting garbage.
  GOGC: "400",
};

/** Large packages that a test cluster hardly runs. They compile much faster unoptimised. */
const COLD_PACKAGES = [
  "github.com/aws",
  "github.com/Azure",
  "cloud.google.com",
  "google.golang.org/api",
  "github.com/pulumi/pulumi-kubernetes/sdk",
];

const COMPILER_FLAGS = [
  "-trimpath",
  "-gcflags=all=-dwarf=false",
  ...COLD_PACKAGES.map((prefix) => `-gcflags=${prefix}/...=-dwarf=false -N -l`),
];

function goIn(go: string, module: string, args: string[]): Promise<string> {
  return run(go, args, { cwd: goModuleFolder(module), env: GO_ENV });
}

/** Fetches the sources that a build needs, and no others. */
export async function downloadSources(go: string, build: GoBuild): Promise<void> {
  await goIn(go, build.module, ["list", "-deps", ...Object.values(build.programs)]);
}

export async function buildPrograms(go: string, build: GoBuild, bin: string): Promise<void> {
  const stamps = Object.entries(build.stamps ?? {}).map(([name, value]) => `-X ${name}=${value}`);
  const output = path.join(bin, build.module + ".out");
  const flags = [...COMPILER_FLAGS, `-ldflags=${["-s -w", ...stamps].join(" ")}`];
  await mkdir(output, { recursive: true });
  await withProgress(`Building ${build.module} from its Go module`, build.estimateSeconds, () =>
    goIn(go, build.module, ["build", ...flags, "-o", output, ...Object.values(build.programs)]),
  );
  for (const [program, from] of Object.entries(build.programs)) {
    // Go names a program after its package, and the root package after the module.
    const built = from === "." ? build.module : path.posix.basename(from.replace(/\/v\d+$/, ""));
    await rename(path.join(output, built), path.join(bin, program));
  }
  await removeTree(output);
  for (const script of build.scripts ?? []) {
    await copyFile(path.join(goModuleFolder(build.module), script), path.join(bin, script));
    await chmod(path.join(bin, script), 0o755);
  }
}

/** Copies a folder out of a dependency, which Go has checked against `go.sum`. */
export async function copyModuleFiles(
  go: string,
  { module, from, folder }: GoFiles,
  target: string,
): Promise<void> {
  const answer = await goIn(go, module, ["mod", "download", "-json", from]);
  const origin = path.join((JSON.parse(answer) as { Dir: string }).Dir, folder);
  // File by file, because Go's copies are read-only, folders too.
  for (const entry of await readdir(origin, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const copy = path.join(target, path.relative(origin, entry.parentPath), entry.name);
    await mkdir(path.dirname(copy), { recursive: true });
    await copyFile(path.join(entry.parentPath, entry.name), copy);
    await chmod(copy, 0o644);
  }
}
