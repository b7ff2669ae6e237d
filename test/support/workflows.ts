import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import YAML from "yaml";
import { packageRoot } from "../../lib/host/folders";

const folder = path.join(packageRoot(), "templates", "github");
const read = (file: string) => YAML.parse(readFileSync(path.join(folder, file), "utf8"));

export const action = read("actions/scalebed/action.yml");

/** The workflows that `init` writes, by the word after `scalebed-`. */
export const workflows: Record<string, any> = Object.fromEntries(
  readdirSync(path.join(folder, "workflows")).map((file) => [
    file.replace(/^scalebed-|\.yml$/g, ""),
    read(`workflows/${file}`),
  ]),
);

export const jobs = Object.entries(workflows).flatMap(([name, workflow]) =>
  Object.entries<any>(workflow.jobs).map(([id, job]) => ({ name: `${name}/${id}`, workflow, job })),
);

export const steps: any[] = [...action.runs.steps, ...jobs.flatMap(({ job }) => job.steps)];

export const scriptsOfTemplates = (): string[] => steps.flatMap(({ run }) => run ?? []);
