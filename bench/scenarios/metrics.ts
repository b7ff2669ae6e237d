import { setTimeout as sleep } from "node:timers/promises";
import { Project } from "../../test/support/project";
import { seconds, type Scenario } from "../harness";
import { residentMiB } from "./local";

/** Long enough for both to have scraped twice. */
const SETTLING_MS = 25_000;

async function measure(...args: string[]): Promise<{ up: number; memory: number }> {
  const project = await Project.create();
  try {
    await project.useExample("local");
    const up = await seconds(() => project.scalebed(["up", "local", ...args]));
    await sleep(SETTLING_MS);
    return { up, memory: await residentMiB(project) };
  } finally {
    await project.remove();
  }
}

export const scenario: Scenario = {
  async round() {
    const without = await measure();
    const { up, memory } = await measure(
      "--set",
      "metrics.server=true",
      "--set",
      "metrics.prometheus=true",
    );
    const baseline = { what: "`up` of `local`", value: without.up };
    return [
      {
        what: "`up` of `local` with both kinds of metrics",
        value: up,
        unit: "s",
        baseline,
        limit: 1.25,
      },
      {
        what: "What they add to its resident memory",
        value: memory - without.memory,
        unit: "MiB",
        limit: 200,
      },
    ];
  },
};
