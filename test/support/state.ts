import { readFile } from "node:fs/promises";
import path from "node:path";
import type { Project } from "./project";

/** A stack's state as the default backend stores it. Reading it starts no Pulumi. */
export function storedState(project: Project, stack: string): Promise<string> {
  return readFile(
    path.join(project.home, "state/.pulumi/stacks/scalebed", `${stack}.json`),
    "utf8",
  );
}
