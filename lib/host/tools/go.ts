import { chmod, copyFile, mkdir, readdir, rename } from "node:fs/promises";
import path from "node:path";
import { removeTree } from "../files";
import { run } from "../run";
import type { GoBuild, GoFiles } from "./sources";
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

/** Large packages in which a test cluster spends no time. They compile much faster unoptimised. */
const COLD_PACKAGES = [
  // The clouds, for Pulumi's backends and KEDA's scalers.
  "cloud.google.com",
  "github.com/aws",
  "github.com/Azure",
  "github.com/AzureAD",
  "github.com/cncf/xds",
  "github.com/envoyproxy",
  "github.com/pulumi/pulumi-cloud-sdk",
  "google.golang.org/api",
  "google.golang.org/grpc/internal/xds",
  // KEDA's other scalers.
  "github.com/andybalholm",
  "github.com/apache",
  "github.com/arangodb",
  "github.com/DataDog",
  "github.com/elastic",
  "github.com/goccy",
  "github.com/gocql",
  "github.com/google/go-github",
  "github.com/IBM",
  "github.com/influxdata",
  "github.com/jackc",
  "github.com/microsoft",
  "github.com/newrelic",
  "github.com/redis",
  "github.com/segmentio/kafka-go",
  "github.com/solarwinds",
  "github.com/valyala",
  "go.mongodb.org",
  "go.temporal.io",
  // Pulumi's other commands.
  "github.com/go-git",
  "github.com/pb33f",
  "github.com/ProtonMail",
  "github.com/pulumi/pulumi/pkg/v3/codegen",
  "go.opentelemetry.io/collector",
  "golang.org/x/tools",
  // Generated wrappers, which only pass calls on.
  "k8s.io/client-go/applyconfigurations",
  "k8s.io/client-go/informers",
  "k8s.io/client-go/kubernetes",
  "k8s.io/client-go/listers",
];

export const COMPILER_FLAGS = [
  "-trimpath",
  "-gcflags=all=-dwarf=false",
  ...COLD_PACKAGES.map((prefix) => `-gcflags=${prefix}/...=-dwarf=false -N -l`),
];

export function goIn(go: string, module: string, args: string[]): Promise<string> {
  return run(go, args, { cwd: goModuleFolder(module), env: GO_ENV });
}

/** Fetches the sources that a build needs, and no others. */
export async function downloadSources(go: string, build: GoBuild): Promise<void> {
  await goIn(go, build.module, ["list", "-deps", ...Object.values(build.programs)]);
}

/** Copies a folder out of a dependency, which Go has checked against `go.sum`. */
export async function copyModuleFiles(
  go: string,
  { module, from, folder }: Pick<GoFiles, "module" | "from" | "folder">,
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

/** The flags that build with a patched copy of a dependency. Go allows no overlay in its own copies. */
async function patchFlags(
  go: string,
  { module, patch }: GoBuild,
  scratch: string,
): Promise<string[]> {
  if (!patch) return [];
  const copy = path.join(scratch, "patched");
  await copyModuleFiles(go, { module, from: patch.dependency, folder: "." }, copy);
  await copyFile(path.join(goModuleFolder(module), patch.file), path.join(copy, patch.replaces));
  for (const file of ["go.mod", "go.sum"]) {
    await copyFile(path.join(goModuleFolder(module), file), path.join(scratch, file));
    await chmod(path.join(scratch, file), 0o644);
  }
  const modfile = path.join(scratch, "go.mod");
  await goIn(go, module, ["mod", "edit", `-replace=${patch.dependency}=${copy}`, modfile]);
  return [`-modfile=${modfile}`];
}

export async function buildPrograms(go: string, build: GoBuild, bin: string): Promise<void> {
  const stamps = Object.entries(build.stamps ?? {}).map(([name, value]) => `-X ${name}=${value}`);
  const scratch = path.join(bin, ".build");
  await mkdir(scratch, { recursive: true });
  await goIn(go, build.module, [
    "build",
    ...(await patchFlags(go, build, scratch)),
    ...COMPILER_FLAGS,
    `-ldflags=${["-s -w", ...stamps].join(" ")}`,
    `-o=${scratch}`,
    ...Object.values(build.programs),
  ]);
  for (const [program, from] of Object.entries(build.programs)) {
    // Go names a program after its package, and the root package after the module.
    const built = from === "." ? build.module : path.posix.basename(from.replace(/\/v\d+$/, ""));
    await rename(path.join(scratch, built), path.join(bin, program));
  }
  await removeTree(scratch);
  for (const script of build.scripts ?? []) {
    await copyFile(path.join(goModuleFolder(build.module), script), path.join(bin, script));
    await chmod(path.join(bin, script), 0o755);
  }
}
