// One `up` starts four Node processes in turn, and each would spend most of its start on finding and
// reading the hundreds of small files of these libraries. So the build makes each of them one file.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { build } from "esbuild";

const BUNDLED = {
  "@peculiar/x509": "x509",
  "@pulumi/pulumi/automation": "pulumi-automation",
  commander: "commander",
  execa: "execa",
  socks: "socks",
  yaml: "yaml",
  zod: "zod",
};

const withoutUnusedParts = {
  name: "without-unused-parts",
  setup({ onLoad }) {
    // Only an inline program serialises closures, and that loads the whole TypeScript compiler.
    onLoad({ filter: /\/@pulumi\/pulumi\/runtime\/closure\// }, () => ({ contents: "" }));
  },
};

function licencesOf(inputs, root) {
  const packages = new Set(inputs.map((file) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)[0]));
  return [...packages].sort().flatMap((relative) => {
    const folder = path.resolve(root, relative);
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)(\.|$)/i.test(file));
    const name = relative.split("node_modules/").at(-1);
    return files.map((file) => `# ${name}\n\n${readFileSync(path.join(folder, file), "utf8")}`);
  });
}

export async function bundleLibraries(options) {
  const { metafile } = await build({
    ...options,
    entryPoints: Object.entries(BUNDLED).map(([library, out]) => ({ in: library, out })),
    plugins: [withoutUnusedParts],
    minifyWhitespace: true,
    legalComments: "none",
    metafile: true,
  });
  const licences = licencesOf(Object.keys(metafile.inputs), options.absWorkingDir);
  writeFileSync(path.join(options.outdir, "LICENSES"), licences.join("\n\n"));
}

/** Leaves every import of ours a `require`, and points those of the libraries at their bundles. */
export function useBundledLibraries(folder, root) {
  return {
    name: "use-bundled-libraries",
    setup({ onResolve }) {
      onResolve({ filter: /./ }, ({ kind, path: wanted, resolveDir }) => {
        if (kind === "entry-point") return undefined;
        if (!Object.hasOwn(BUNDLED, wanted)) return { external: true };
        const bundle = path.relative(resolveDir, path.join(root, folder, BUNDLED[wanted]));
        return { path: `./${bundle}`, external: true };
      });
    },
  };
}
