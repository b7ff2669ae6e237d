import path from "node:path";
import YAML from "yaml";
import { refOf, type KubeClient } from "../../../lib/kube/client";
import { writeChart } from "../../support/charts";
import type { Project } from "../../support/project";
import { eventually } from "../../support/shared-cluster";
import { historyOf, storyOf, type Revision } from "./history";
import { KINDS, NAMESPACE, widgetCrd } from "./shapes";

export interface Run {
  seed: string;
  /** The charts' numbers. No chart's history depends on the others. */
  charts: number[];
  upgrades: number;
  log?(line: string): void;
}

export const upTo = (count: number): number[] => [...Array(count).keys()];

/** One generated chart. Many share a stack, because one `up` costs more than a chart's objects do. */
export class Release {
  readonly name: string;
  /** Where Scalebed installs it. */
  readonly namespace: string;
  readonly history: Revision[];

  constructor(
    private readonly run: Run,
    readonly number: number,
  ) {
    this.name = `c${String(number).padStart(3, "0")}`;
    this.namespace = `ours-${this.name}`;
    this.history = historyOf(run.seed, this.name, run.upgrades);
  }

  /** Writes the chart into the project, and gives its folder. */
  write(project: Project, objects: object[]): Promise<string> {
    const text = objects.map((each) =>
      YAML.stringify(each, { lineWidth: 0, nullStr: "", aliasDuplicateObjects: false }),
    );
    const files = { "templates/objects.yaml": text.join("---\n") };
    return writeChart(path.join(project.root, "charts", this.name), [], files);
  }

  /** Its entry in `scalebed:charts`. No pod of a workload ever runs. */
  entry(round: number): [string, object] {
    return [
      this.history[round].key,
      { chart: `./charts/${this.name}`, namespace: this.namespace, waitFor: [] },
    ];
  }

  failure(round: number, problems: string[], flags = ""): string {
    const { seed, upgrades } = this.run;
    return [
      `Seed ${seed}, chart ${this.number}, ${round > upgrades ? "on removal" : `revision ${round}`}:`,
      ...problems.map((problem) => `  - ${problem}`),
      "Its history:",
      storyOf(this.history, round),
      `Replay: npm run test:helm -- ${flags}--seed ${seed} --only ${this.number} --upgrades ${Math.min(round, upgrades)}`,
    ].join("\n");
  }
}

const isClusterWide = ({ kind }: any): boolean =>
  /^(Cluster|CustomResourceD|Validating|Namespace)/.test(kind);

/** A chart's object as it is when installed in that namespace. */
export function placed(manifest: any, namespace: string): any {
  const object = JSON.parse(JSON.stringify(manifest).replaceAll(NAMESPACE, namespace));
  if (!isClusterWide(object)) object.metadata.namespace = namespace;
  return object;
}

/** Whether an object is in the namespace, or is a cluster-wide one of the release there. */
export function belongsTo({ metadata }: any, namespace: string): boolean {
  return (metadata.namespace ?? metadata.name).includes(namespace);
}

/** All objects of the charts' kinds that are not on their way out. */
export async function liveObjects(client: KubeClient): Promise<any[]> {
  const lists = await Promise.all(KINDS.map((kind) => client.list<any>(kind)));
  return lists
    .flat()
    .filter(({ metadata, type }) => !metadata.deletionTimestamp && type !== "helm.sh/release.v1");
}

/** Deletes an object if it is there, and waits until its name is free. */
export async function remove(client: KubeClient, object: any): Promise<void> {
  await client.delete(refOf(object));
  await eventually(`${object.metadata.name} to go`, async () => !(await client.get(refOf(object))));
}

export async function installWidgetCrd(client: KubeClient): Promise<void> {
  await client.create(widgetCrd());
  await eventually("Widgets to be served", () =>
    client.resourceFor({ apiVersion: "example.com/v1", kind: "Widget" }),
  );
}

/** Whether a line of the output has the object's kind and name, and matches the pattern. */
export function mentions(output: string, { kind, metadata }: any, pattern = /./): boolean {
  const name = [metadata.namespace, metadata.name].filter(Boolean).join("/");
  const whole = new RegExp(`${name.replaceAll(".", "\\.")}(?![\\w-])`);
  return output
    .split("\n")
    .some(
      (line) =>
        line.toLowerCase().includes(kind.toLowerCase()) && whole.test(line) && pattern.test(line),
    );
}

export const errorIn = (output: string): string =>
  output.slice(Math.max(0, output.search(/^\s*error\b/im)));

/** The releases that a failed command's error names, or else all of them. */
export function blamedFor<T extends Release>(output: string, releases: T[]): T[] {
  const named = releases.filter(({ name }) => errorIn(output).includes(name));
  return named.length > 0 ? named : releases;
}
