// What the user's shell has, as opposed to what npx or an npm script gave this process.
import { existsSync, realpathSync } from "node:fs";
import path from "node:path";
import { nearestFolderWith, packageRoot } from "../lib/host/folders";

const PACKAGE_FOLDER = /\/node_modules\/\.bin$/;

/** The last of the folders that npm puts before the PATH that it was given. */
const NPM_FOLDER = /\/node-gyp-bin$/;

/** PATH without the folders that npx added to it. Those of a surrounding npm script stay. */
export function pathOfShell({ PATH = "", npm_command }: NodeJS.ProcessEnv): string {
  const folders = PATH.split(path.delimiter);
  const end = npm_command === "exec" ? folders.findIndex((each) => NPM_FOLDER.test(each)) : -1;
  return folders
    .filter((folder, i) => i > end || (i < end && !PACKAGE_FOLDER.test(folder)))
    .join(path.delimiter);
}

/** How to call this Scalebed from the current folder of the user's shell. */
export function commandToType(): string {
  const launcher = path.join(packageRoot(), "bin", "scalebed");
  const isOurs = (file: string): boolean =>
    existsSync(file) && realpathSync(file) === realpathSync(launcher);
  const onPath = (process.env.PATH ?? "")
    .split(path.delimiter)
    .filter((folder) => !PACKAGE_FOLDER.test(folder))
    .map((folder) => path.join(folder, "scalebed"))
    .find(existsSync);
  if (onPath !== undefined && isOurs(onPath)) return "scalebed";
  const installed = path.join("node_modules", ".bin", "scalebed");
  if (nearestFolderWith(installed, process.cwd())) return "npx --no-install scalebed";
  const relative = path.relative(process.cwd(), launcher);
  const file = relative.startsWith("..") ? launcher : relative.replace(/^[^/]*$/, "./$&");
  return /^[\w./-]+$/.test(file) ? file : `'${file.replaceAll("'", `'\\''`)}'`;
}
