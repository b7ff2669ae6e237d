// The long run: npm run test:helm -- --seed 7 --charts 20 --upgrades 10
import { Command, InvalidArgumentError, Option } from "commander";
import { table } from "../../../cli/output";
import { runBystander, type Platform } from "./bystander";
import { compareWithHelm } from "./oracle";
import { upTo } from "./releases";

interface Options {
  seed: string;
  charts: number;
  upgrades: number;
  only?: number;
  bystander?: Platform;
}

function count(given: string): number {
  if (/^\d+$/.test(given)) return Number(given);
  throw new InvalidArgumentError("Give a whole number.");
}

async function main({ seed, charts, upgrades, only, bystander }: Options): Promise<void> {
  const began = Date.now();
  const seconds = () => Math.round((Date.now() - began) / 1000);
  const log = (line: string) => console.log(`[${seconds()} s] ${line}`);
  const run = { seed, upgrades, charts: only === undefined ? upTo(charts) : [only], log };
  const { failures, counts } = await (bystander
    ? runBystander(bystander, run)
    : compareWithHelm(run));
  const rows = Object.entries(counts).map(([what, times]) => [what, String(times)]);
  console.log(
    `\n${table(rows.sort())}\nSeed ${seed}: ${failures.length} of ${run.charts.length} charts failed, in ${seconds()} s.`,
  );
  if (failures.length > 0) process.exitCode = 1;
}

void new Command("npm run test:helm --")
  .description(
    "Installs and edits generated charts with Scalebed and with Helm, and compares the results.",
  )
  .option("--seed <text>", "chooses the charts and their edits", "1")
  .option("--charts <count>", "how many charts", count, 18)
  .option(
    "--upgrades <count>",
    "how many upgrades of each, with up to three edits in one",
    count,
    4,
  )
  .option("--only <chart>", "replays the chart with this number alone", count)
  .addOption(
    new Option(
      "--bystander <platform>",
      "in place of Helm, lets another party take the objects' names",
    ).choices(["existing", "local"]),
  )
  .action(main)
  .parseAsync();
