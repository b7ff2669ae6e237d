// ESLint rules for the imports between Scalebed's own files. docs/architecture.md gives the reasons.
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import ts from "typescript";

const root = path.dirname(import.meta.dirname);

/** A file may import from its own layer and from those before it. */
const LAYERS = [
  /^lib\/model\//,
  /^lib\/kube\//,
  /^lib\//,
  /^(components|diagnosis)\//,
  /^(program\/|index\.ts$)/,
  /^cli\//,
  /./,
];

const CORE = "components/core/";
const PLATFORMS = "components/platforms/";
const PLATFORM_LISTS = ["program/platforms.ts", "components/index.ts", "components/azure.ts"];
const PURE = [
  /(^|\/)model\//,
  /^components\/.*\/(schema|value-source|findings|addon|platform)\.ts$/,
  /^program\/(schema|rules|addons|platforms|needs)\.ts$/,
];
const PURE_PACKAGES = /^(node:(crypto|path|util)|zod|yaml|js-yaml|semver(\/.*)?)$/;

const isPure = (file) => PURE.some((pattern) => pattern.test(file));
const layerOf = (file) => LAYERS.findIndex((layer) => layer.test(file));
const featureOf = (file) => /^(diagnosis|components\/(platforms\/)?[^/]+)\//.exec(file)?.[0];

/** The file that a relative import names. Like `from`, its path starts at the root. */
function resolve(from, specifier) {
  if (!specifier.startsWith(".")) return undefined;
  const base = path.posix.join(path.posix.dirname(from), specifier);
  return [`${base}.ts`, `${base}/index.ts`].find((file) => existsSync(path.join(root, file)));
}

const graph = new Map();

function importsOf(file) {
  if (!graph.has(file)) {
    const { importedFiles } = ts.preProcessFile(readFileSync(path.join(root, file), "utf8"));
    graph.set(
      file,
      importedFiles.flatMap(({ fileName }) => resolve(file, fileName) ?? []),
    );
  }
  return graph.get(file);
}

/** The shortest chain of imports from `start` to `goal`, if there is one. */
function chain(start, goal) {
  // A Map's loop also visits what is added.
  const chains = new Map([[start, [start]]]);
  for (const [file, way] of chains) {
    if (file === goal) return way;
    for (const next of importsOf(file)) if (!chains.has(next)) chains.set(next, [...way, next]);
  }
  return undefined;
}

function crossing({ from, to }) {
  if (!to) return undefined;
  if (layerOf(to) > layerOf(from))
    return "Imports run one way: cli, program, components, lib/host, lib/kube, lib/model.";
  const feature = featureOf(to);
  if (!feature || feature === CORE || feature === featureOf(from)) return undefined;
  if (from.startsWith(CORE) && feature !== "diagnosis/") return "The core knows no feature.";
  if (to.startsWith(PLATFORMS) && !from.startsWith(PLATFORMS) && !PLATFORM_LISTS.includes(from))
    return "Ask the Platform or the ClusterProfile what it can do. Only the list names a platform.";
  if (/^[^/]+(\/index)?\.ts$/.test(to.slice(feature.length))) return undefined;
  return `That is inside ${feature}. Import a file at its top, or the index of one of its folders.`;
}

function cycle({ from, to }) {
  const way = to && chain(to, from);
  return way && `This import closes a cycle: ${[from, ...way].join(" -> ")}.`;
}

/** Types cost nothing at run time, and an add-on or a platform loads the rest of its feature on demand. */
function impurity({ from, to, specifier, node }) {
  if (!isPure(from) || [node.importKind, node.exportKind].includes("type")) return undefined;
  if (node.type === "ImportExpression" && /\/(addon|platform)\.ts$/.test(from)) return undefined;
  if (to ? isPure(to) : PURE_PACKAGES.test(specifier)) return undefined;
  return `This file must stay free of Pulumi and I/O, and ${specifier} is not.`;
}

/** A rule that reports whatever `judge` says of an import. */
function rule(judge) {
  return {
    create(context) {
      const from = path.relative(root, context.filename);
      const visit = (node) => {
        const specifier = node.source?.value;
        if (typeof specifier !== "string") return;
        const message = judge({ from, to: resolve(from, specifier), specifier, node });
        if (message) context.report({ node, message });
      };
      return {
        "ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration": visit,
      };
    },
  };
}

export default {
  rules: { boundaries: rule(crossing), "no-cycle": rule(cycle), pure: rule(impurity) },
};
