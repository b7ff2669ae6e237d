// Runs a workflow's jobs on this machine, in the order and on the conditions that GitHub would.
import { mkdir, mkdtemp, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import YAML from "yaml";
import { evaluate, fillAll, holds } from "./expressions";
import { Job, type Runner } from "./job";

export interface Trigger {
  event?: object;
  vars?: Record<string, string>;
  /** Only a job that names an environment gets them. */
  secrets?: Record<string, string>;
  /** The environments that a reviewer has approved. */
  approved?: string[];
  /** Gives each job a home folder of its own, as on separate machines. */
  apart?: boolean;
}

export interface WorkflowRun {
  results: Record<string, string>;
  jobs: Record<string, Job>;
  log: string;
  artifacts: string;
}

export async function runWorkflow(
  name: string,
  runner: Runner,
  { event = {}, vars = {}, secrets = {}, approved = [], apart }: Trigger = {},
): Promise<WorkflowRun> {
  const file = path.join(runner.workspace, ".github", "workflows", name);
  const workflow = YAML.parse(await readFile(file, "utf8"));
  const folder = await mkdtemp(path.join(runner.folder, "run-"));
  const reviews = approved.map((name) => ({ state: "approved", environments: [{ name }] }));
  await writeFile(path.join(folder, "approvals.json"), JSON.stringify(reviews));
  const jobs: Record<string, Job> = {};
  const results: Record<string, string> = {};
  const running: Record<string, Promise<void>> = {};

  async function runJob(id: string, spec: any): Promise<string> {
    const needed: string[] = [spec.needs ?? []].flat();
    await Promise.all(needed.map((each) => running[each]));
    const token = `actions:${(spec.permissions ?? workflow.permissions).actions}`;
    const contexts: any = {
      github: { event, token, repository: "example/app", run_id: "7", run_attempt: "1" },
      vars,
      secrets: spec.environment ? secrets : {},
      needs: Object.fromEntries(needed.map((each) => [each, { result: results[each] }])),
    };
    const blocked = needed.some((each) => results[each] !== "success");
    if (!holds(spec.if, contexts, blocked)) return "skipped";
    const [, list] = /^\$\{\{(.*)\}\}$/.exec(spec.strategy?.matrix.stack ?? "") ?? [];
    const temp = path.join(folder, id);
    await mkdir(temp);
    const env = { ...runner.env, ...(apart && { SCALEBED_HOME: path.join(temp, "home") }) };
    const job = (jobs[id] = new Job({ ...runner, folder, env }, temp));
    for (const stack of list ? evaluate(list, contexts) : [undefined]) {
      const variables = fillAll({ ...workflow.env, ...spec.env }, contexts);
      await job.runSteps(spec.steps, { ...contexts, matrix: { stack }, env: variables });
    }
    return job.failed ? "failure" : "success";
  }

  for (const [id, spec] of Object.entries(workflow.jobs))
    running[id] = runJob(id, spec).then((result) => void (results[id] = result));
  await Promise.all(Object.values(running));
  const log = Object.entries(jobs).map(([id, job]) => `--- ${id}\n${job.log}`);
  return { results, jobs, log: log.join(""), artifacts: path.join(folder, "artifacts") };
}
