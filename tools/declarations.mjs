// Writes the type declarations of the package's entry points to dist/types, for `npm pack` and for
// installs from git. A build empties dist/, so declarations that are there are up to date.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";

const root = path.dirname(import.meta.dirname);
const declarationDir = path.join(root, "dist", "types");
const { exports } = JSON.parse(readFileSync(path.join(root, "package.json"), "utf8"));
const entryPoints = Object.values(exports)
  .flatMap(({ types }) => types ?? [])
  .map((file) => path.join(root, file));

/** Reading these would take most of the time, and our exports name their types outright. */
const UNREAD = /\/node_modules\/(@pulumi\/(kubernetes|azure-native)|undici)\//;

const sourceOf = (declaration) =>
  path.join(root, path.relative(declarationDir, declaration).replace(/\.d\.ts$/, ".ts"));

async function emitDeclarations() {
  const { default: ts } = await import("typescript");
  const { config } = ts.readConfigFile(path.join(root, "tsconfig.json"), ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, root);
  Object.assign(options, {
    typeRoots: [path.join(root, "node_modules", "@types")],
    declarationDir,
    declaration: true,
    emitDeclarationOnly: true,
    noCheck: true,
    stripInternal: true,
  });
  const host = ts.createCompilerHost(options);
  host.fileExists = (file) => !UNREAD.test(file) && existsSync(file);
  const program = ts.createProgram(entryPoints.map(sourceOf), options, host);
  const texts = new Map();
  // A Set's loop also visits what is added, so only what the entry points' types reach is emitted.
  const wanted = new Set(entryPoints.map(sourceOf));
  for (const source of wanted) {
    const { diagnostics } = program.emit(program.getSourceFile(source), (file, text) => {
      if (/(:|=>) any\b[;,)[]/.test(text)) throw new Error(`An export of ${source} needs a type.`);
      texts.set(file, text);
      for (const { fileName } of ts.preProcessFile(text).importedFiles) {
        if (!fileName.startsWith(".")) continue;
        const { resolvedModule } = ts.resolveModuleName(fileName, source, options, ts.sys);
        wanted.add(resolvedModule.resolvedFileName);
      }
    });
    if (diagnostics.length > 0) throw new Error(ts.formatDiagnostics(diagnostics, host));
  }
  return texts;
}

if (!entryPoints.every((file) => existsSync(file))) {
  // The entry points go last, since they stand for the whole.
  for (const [file, text] of [...(await emitDeclarations())].reverse()) {
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, text);
  }
}
