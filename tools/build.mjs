// Compiles the TypeScript source into dist/, file by file. Type checking is `npm run typecheck`.
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import { bundleLibraries, useBundledLibraries } from "./bundle-libraries.mjs";

const root = path.dirname(import.meta.dirname);
const dist = path.join(root, "dist");
const libraries = path.join(dist, "libraries");
const { include } = JSON.parse(readFileSync(path.join(root, "tsconfig.json"), "utf8"));

const common = {
  absWorkingDir: root,
  bundle: true,
  platform: "node",
  format: "cjs",
  target: "node22",
  // Lazy imports become `require`, which resolves paths without an extension.
  supported: { "dynamic-import": false },
  logLevel: "warning",
};

function sourcesIn(entry) {
  const full = path.join(root, entry);
  if (!statSync(full, { throwIfNoEntry: false })?.isDirectory()) return [full];
  return readdirSync(full, { recursive: true }).map((file) => path.join(full, file));
}

rmSync(dist, { recursive: true, force: true });
await Promise.all([
  build({
    ...common,
    entryPoints: include.flatMap(sourcesIn).filter((file) => file.endsWith(".ts")),
    outbase: root,
    outdir: dist,
    plugins: [useBundledLibraries(path.relative(dist, libraries), root)],
  }),
  bundleLibraries({ ...common, outdir: libraries }),
]);
writeFileSync(path.join(dist, ".built"), "");
