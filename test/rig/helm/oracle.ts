// Installs each generated chart with Scalebed in one namespace and with Helm in another, and compares.
import pMap from "p-map";
import { startTestCluster, type TestCluster } from "../../support/control-plane";
import { Project, type Outcome } from "../../support/project";
import { namespace } from "../../support/shared-cluster";
import { contentOf, differingFields, fateOf, snapshotOf, type Snapshot } from "./compare";
import { Controller, finishTasks } from "./controller";
import { Helm } from "./helm";
import { isKept, nameOf } from "./history";
import {
  blamedFor,
  errorIn,
  installWidgetCrd,
  liveObjects,
  mentions,
  placed,
  Release,
  type Run,
} from "./releases";

export interface Findings {
  failures: string[];
  /** How often each thing was done or seen. */
  counts: Record<string, number>;
}

/** The differences in docs/charts.md that generated charts meet, each with its warning. */
const DIFFERENCES = [
  {
    name: "a hook that stays is an ordinary object",
    applies: ({ kind, metadata }: any) => kind !== "Job" && metadata.annotations?.["helm.sh/hook"],
    warning: /like ordinary objects/,
  },
  {
    name: "a CRD stays on an existing cluster",
    applies: ({ kind }: any, fate: string) =>
      kind === "CustomResourceDefinition" && fate === "kept",
    warning: /\b(left|stays?)\b/i,
  },
];

/** A release, and Helm's copy of it. */
class Pair extends Release {
  readonly twin = `helm-${this.name}`;
  /** Objects that differ from Helm's in a documented way. They are not compared again. */
  readonly excused = new Set<string>();
  /** Everything that Scalebed has warned of. */
  warnings = "";
  /** The objects that Helm refused to change in this round, and those that need consent. */
  refused: string[] = [];
  precious: string[] = [];
}

class Comparison {
  readonly findings: Findings = { failures: [], counts: {} };
  private readonly controller: Controller;
  private readonly helm: Helm;
  /** The releases that have not failed. */
  private pairs: Pair[];
  private round = 0;

  constructor(
    private readonly run: Run,
    private readonly cluster: TestCluster,
    private readonly project: Project,
  ) {
    this.controller = new Controller(cluster.client);
    this.helm = new Helm(cluster, this.controller);
    this.pairs = run.charts.map((number) => new Pair(run, number));
  }

  async play(): Promise<void> {
    const { client } = this.cluster;
    await installWidgetCrd(client);
    // Neither tool owns its namespace, so that removing a release shows what becomes of each object.
    for (const pair of this.pairs)
      for (const name of [pair.namespace, pair.twin]) await client.create(namespace(name));
    for (; this.round <= this.run.upgrades + 1 && this.pairs.length > 0; this.round++) {
      await pMap(this.pairs, (pair) => this.letControllerAct(pair));
      const before = await liveObjects(client);
      await pMap(this.pairs, (pair) => this.upgradeWithHelm(pair, before), { concurrency: 3 });
      const output = await this.upgradeWithScalebed(before);
      const after = await liveObjects(client);
      for (const pair of this.pairs)
        this.judge(pair, this.differences(pair, before, after, output));
      this.run.log?.(
        `Round ${this.round}: ${this.pairs.length} of ${this.run.charts.length} charts agree.`,
      );
    }
  }

  /** After the last revision, Scalebed's stack goes down, and Helm gets an empty chart. */
  private get isRemoval(): boolean {
    return this.round > this.run.upgrades;
  }

  private count(what: string): void {
    this.findings.counts[what] = (this.findings.counts[what] ?? 0) + 1;
  }

  private judge(pair: Pair, problems: string[]): void {
    if (problems.length === 0) return;
    this.findings.failures.push(pair.failure(this.round, problems));
    this.run.log?.(this.findings.failures.at(-1)!);
    this.pairs = this.pairs.filter((other) => other !== pair);
  }

  private async letControllerAct(pair: Pair): Promise<void> {
    for (const action of pair.history[this.round]?.actions ?? []) {
      for (const side of [pair.namespace, pair.twin])
        await this.controller.act(action, side, this.round);
      this.count(`controller: ${action.verb}`);
    }
  }

  private async upgradeWithHelm(pair: Pair, before: any[]): Promise<void> {
    const { objects = [], edits = [] } = pair.history[this.round] ?? {};
    const chart = await pair.write(this.project, objects);
    pair.refused = await this.helm.upgrade(
      chart,
      objects,
      pair.twin,
      snapshotOf(before, pair.twin),
    );
    const ours = snapshotOf(before, pair.namespace);
    pair.precious = [];
    for (const name of pair.refused)
      if (isKept(ours.get(name)) || (await this.controller.holdsData(ours.get(name))))
        pair.precious.push(name);
    for (const edit of edits) this.count(`edit: ${edit}`);
  }

  private async up(...flags: string[]): Promise<Outcome> {
    await this.project.writeStack("site", {
      cluster: { platform: "existing", kubeconfig: this.cluster.kubeconfigFile },
      keda: { mode: "none" },
      charts: Object.fromEntries(this.pairs.map((pair) => pair.entry(this.round))),
    });
    return this.project.scalebed(["up", "site", ...flags], { status: "any" });
  }

  /** Gives what Scalebed printed. */
  private async upgradeWithScalebed(before: any[]): Promise<string> {
    if (this.isRemoval) return (await this.project.scalebed(["down", "site"])).all;
    const needsConsent = this.pairs.some(({ precious }) => precious.length > 0);
    if (needsConsent) await this.expectRefusal(before);
    let output = "";
    for (;;) {
      const { status, all } = await this.up(...(needsConsent ? ["--allow-replace"] : []));
      output += all;
      if (status === 0) return output;
      // The other charts carry on.
      for (const pair of blamedFor(all, this.pairs))
        this.judge(pair, [`up ended with ${status}:\n${errorIn(all)}`]);
      if (this.pairs.length === 0) return output;
    }
  }

  private async expectRefusal(before: any[]): Promise<void> {
    const { status, all } = await this.up();
    const after = await liveObjects(this.cluster.client);
    for (const pair of this.pairs) {
      const [was, is] = [before, after].map((objects) => snapshotOf(objects, pair.namespace));
      const contents = (side: Snapshot) =>
        Object.fromEntries(
          [...side].map(([name, each]) => [
            name,
            { uid: each.metadata.uid, content: contentOf(each, pair.namespace) },
          ]),
        );
      const isRefused = (name: string) =>
        status !== 0 && all.includes("--allow-replace") && mentions(all, was.get(name));
      pair.precious.forEach(() => this.count("refused without --allow-replace"));
      this.judge(pair, [
        ...pair.precious
          .filter((name) => !isRefused(name))
          .map((name) => `${name} needs consent, and up did not refuse to replace it:\n${all}`),
        ...(status === 0
          ? []
          : differingFields(contents(was), contents(is)).map(
              ([path]) => `A refused up changed ${path}.`,
            )),
      ]);
    }
  }

  private differences(pair: Pair, before: any[], after: any[], output: string): string[] {
    const [ourOld, helmOld] = [pair.namespace, pair.twin].map((side) => snapshotOf(before, side));
    const [ours, helms] = [pair.namespace, pair.twin].map((side) => snapshotOf(after, side));
    pair.warnings += output;
    const names = new Set([ourOld, helmOld, ours, helms].flatMap((side) => [...side.keys()]));
    return [...names.difference(pair.excused)].flatMap((name) => {
      const fate = fateOf(ourOld.get(name), ours.get(name));
      const helmFate = fateOf(helmOld.get(name), helms.get(name));
      const problems: string[] = [];
      // What Helm cannot change, Scalebed may change in place.
      if (fate !== helmFate && !(fate === "kept" && pair.refused.includes(name)))
        problems.push(`${name} was ${fate} under Scalebed, and ${helmFate} under Helm.`);
      if (ours.has(name) && helms.has(name)) {
        const fields = differingFields(
          contentOf(ours.get(name), pair.namespace),
          contentOf(helms.get(name), pair.twin),
        );
        for (const [path, our, helm] of fields)
          problems.push(`${name}: ${path} is ${our} under Scalebed, and ${helm} under Helm.`);
      }
      if (problems.length > 0 && this.isExcused(pair, name, fate)) problems.length = 0;
      // A hook is made anew each time that it runs.
      if (
        !ourOld.get(name)?.metadata.annotations?.["helm.sh/hook"] &&
        /deleted|replaced/.test(fate) &&
        !this.isRemoval &&
        !mentions(output, ourOld.get(name), /delet|replac/i)
      )
        problems.push(`${name} was ${fate}, and up did not say so.`);
      this.count(`object ${fate}`);
      return problems;
    });
  }

  /** Whether docs/charts.md lists this object's difference, and Scalebed has warned of it. */
  private isExcused(pair: Pair, name: string, fate: string): boolean {
    const versions = pair.history.slice(0, this.round + 1).flatMap(({ objects }) => objects);
    const manifest = versions.findLast((each) => nameOf(each) === name);
    if (!manifest) return false;
    const isHook = manifest.metadata.annotations?.["helm.sh/hook"] !== undefined;
    // Helm abandons its hooks, and a stack that goes down leaves nothing behind.
    if (isHook && this.isRemoval) return fate === "deleted";
    const object = placed(manifest, pair.namespace);
    const difference = DIFFERENCES.find(
      ({ applies, warning }) => applies(manifest, fate) && mentions(pair.warnings, object, warning),
    );
    if (!difference) return false;
    this.count(`documented difference: ${difference.name}`);
    pair.excused.add(name);
    return true;
  }
}

export async function compareWithHelm(run: Run): Promise<Findings> {
  const [cluster, project] = await Promise.all([startTestCluster(), Project.create()]);
  const stopTasks = finishTasks(cluster.client);
  try {
    const comparison = new Comparison(run, cluster, project);
    await comparison.play();
    return comparison.findings;
  } finally {
    await stopTasks();
    await Promise.all([project.remove(), cluster.stop()]);
  }
}
