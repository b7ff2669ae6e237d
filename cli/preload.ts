// Node loads this first in the processes that Pulumi starts for us. The SDK would load the whole
// TypeScript compiler in each, though it needs that only to serialise a closure or to compile a program.
import Module, { createRequire } from "node:module";
import path from "node:path";
import { hasCode } from "../lib/model/errors";

const load = createRequire(path.join(process.cwd(), "index.js"));

/** Has `require` give a stand-in for the module, which loads the real one when it is first used. */
function loadOnFirstUse(file: string): void {
  let real: object | undefined;
  const exports = new Proxy(
    {},
    {
      get(_target, key): unknown {
        if (!real) Reflect.deleteProperty(load.cache, file);
        real ??= load(file) as object;
        return Reflect.get(real, key);
      },
    },
  );
  load.cache[file] = Object.assign(new Module(file), { filename: file, loaded: true, exports });
}

try {
  loadOnFirstUse(load.resolve("@pulumi/pulumi/typescript-shim"));
} catch (error) {
  // Another SDK may be laid out otherwise, and a credential plugin has none.
  if (!hasCode(error, "MODULE_NOT_FOUND", "ERR_PACKAGE_PATH_NOT_EXPORTED")) throw error;
}
