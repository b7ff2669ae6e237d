// Another party takes the names of a stack's objects between its updates. Nothing of theirs may change.
import { readFile } from "node:fs/promises";
import pMap from "p-map";
import { KubeClient, refOf } from "../../../lib/kube/client";
import { describeObject } from "../../../lib/model/kube-object";
import { configMap } from "../../support/charts";
import { startTestCluster, type TestCluster } from "../../support/control-plane";
import { Project, type Outcome } from "../../support/project";
import { namespace } from "../../support/shared-cluster";
import { differingFields } from "./compare";
import { Dice } from "./dice";
import type { Findings } from "./oracle";
import {
  blamedFor,
  installWidgetCrd,
  mentions,
  placed,
  Release,
  remove,
  type Run,
} from "./releases";

export type Platform = "existing" | "local";

const THEIR_NAME = "the-bystander";

/** The object with its UID and resource version, unless Kubernetes' own status updates move the latter. */
function fingerprint({ status, metadata, ...rest }: any): object {
  const { resourceVersion, managedFields = [], annotations, ...identity } = metadata;
  const writers = managedFields.filter(({ subresource }: any) => subresource !== "status");
  const isStill = status === undefined || rest.kind === "Namespace";
  return { ...rest, ...identity, annotations, writers, ...(isStill && { resourceVersion }) };
}

/** A release, with a tenant for every third, and what the bystander has put in their way. */
class Site extends Release {
  readonly tenant = this.number % 3 === 0 ? `${this.namespace}-team` : undefined;
  readonly theirs = new Map<string, any>();
  readonly deeds: string[] = [];
  /** What the stack leaves out in this round, because the bystander has its name. */
  readonly yielded = new Set<string>();

  constructor(
    run: Run,
    number: number,
    private readonly platform: Platform,
  ) {
    super(run, number);
  }

  /** The chart's templates, each once. Hooks are left out, because they come and go. */
  templates(round: number): any[] {
    const objects = (this.history[round]?.objects ?? []).filter(
      (each) =>
        !each.metadata.annotations?.["helm.sh/hook"] &&
        !this.yielded.has(describeObject(placed(each, this.namespace))),
    );
    return [...new Map(objects.map((each) => [describeObject(each), each])).values()];
  }

  hasTenant(): boolean {
    return this.tenant !== undefined && !this.yielded.has(describeObject(namespace(this.tenant)));
  }

  /** What the stack must own on any cluster. An existing cluster may lend it the chart's namespace. */
  wanted(round: number): any[] {
    if (round >= this.history.length) return [];
    // No pod would answer a webhook on `local`, so the stack leaves those out.
    const objects = this.templates(round)
      .filter(({ kind }) => this.platform !== "local" || !kind.endsWith("WebhookConfiguration"))
      .map((each) => placed(each, this.namespace));
    return this.hasTenant() ? [...objects, namespace(this.tenant!)] : objects;
  }
}

class Intrusion {
  readonly findings: Findings = { failures: [], counts: {} };
  private sites: Site[];
  private client!: KubeClient;
  private round = 0;

  constructor(
    private readonly run: Run,
    private readonly project: Project,
    private readonly cluster?: TestCluster,
  ) {
    this.sites = run.charts.map((number) => new Site(run, number, cluster ? "existing" : "local"));
  }

  async play(): Promise<void> {
    this.client = this.cluster?.client ?? (await this.createCluster());
    await installWidgetCrd(this.client);
    for (; this.round <= this.run.upgrades + 1 && this.sites.length > 0; this.round++) {
      await pMap(this.sites, (site) => this.intrude(site));
      if (this.round <= this.run.upgrades) await this.update();
      // Taking a cluster down takes everything along, so there the stack only lets go of its objects.
      else
        await this.check(
          this.cluster
            ? await this.project.scalebed(["down", "site"], { status: "any" })
            : await this.up([]),
        );
      this.run.log?.(
        `Round ${this.round}: ${this.sites.length} of ${this.run.charts.length} charts left the bystander alone.`,
      );
    }
    if (!this.cluster) await this.project.scalebed(["down", "site"]);
  }

  private count(what: string): void {
    this.findings.counts[what] = (this.findings.counts[what] ?? 0) + 1;
  }

  private judge(site: Site, problems: string[]): void {
    if (problems.length === 0) return;
    const deeds = `The bystander, by revision: ${site.deeds.join("; ")}.`;
    this.findings.failures.push(
      site.failure(
        this.round,
        [...problems, deeds],
        `--bystander ${this.cluster ? "existing" : "local"} `,
      ),
    );
    this.run.log?.(this.findings.failures.at(-1)!);
    this.sites = this.sites.filter((other) => other !== site);
  }

  private async createCluster(): Promise<KubeClient> {
    const { outputs } = JSON.parse((await this.up([], "--json")).stdout);
    return new KubeClient(await readFile(outputs.kubeconfig, "utf8"));
  }

  /** Consent to lose the stack's own data must not reach anyone else's. */
  private async up(sites: Site[], ...flags: string[]): Promise<Outcome> {
    // The anchor keeps a chart's namespace in the stack, whatever else the chart gives up.
    for (const site of sites)
      await site.write(this.project, [configMap("anchor"), ...site.templates(this.round)]);
    await this.project.writeStack("site", {
      cluster: this.cluster
        ? { platform: "existing", kubeconfig: this.cluster.kubeconfigFile }
        : { platform: "local" },
      keda: { mode: "none" },
      charts: Object.fromEntries(sites.map((site) => site.entry(this.round))),
      tenants: Object.fromEntries(
        sites.filter((site) => site.hasTenant()).map(({ tenant }) => [tenant, {}]),
      ),
    });
    return this.project.scalebed(["up", "site", ...flags], {
      status: "any",
      env: { SCALEBED_ALLOW_REPLACE: "true" },
    });
  }

  private dice(site: Site, purpose: string): Dice {
    return new Dice(`${this.run.seed}/${site.name}/${this.round}/${purpose}`);
  }

  /** Takes or gives up names that the stack has, is about to drop, or is about to want. */
  private async intrude(site: Site): Promise<void> {
    const dice = this.dice(site, "intrude");
    site.yielded.clear();
    const objects = [...site.wanted(this.round - 1), ...site.wanted(this.round)];
    const isNamespace = ({ kind }: any) => kind === "Namespace";
    const chosen = [
      ...(dice.oneIn(4) ? [namespace(site.namespace)] : []),
      // The first update is left alone, so that the stack has something to lose.
      ...(this.round === 0
        ? []
        : [
            ...objects.filter(isNamespace).slice(0, dice.below(2)),
            ...dice.shuffled(objects.filter((each) => !isNamespace(each))).slice(0, 3),
          ]),
    ];
    for (const object of chosen) {
      if (site.theirs.has(describeObject(object)) && dice.oneIn(2)) await this.giveUp(site, object);
      else await this.take(site, object);
    }
  }

  private async take(site: Site, object: any): Promise<void> {
    const { metadata } = object;
    // The bystander may just have given up the namespace.
    const home = metadata.namespace && namespace(metadata.namespace);
    if (home && !(await this.client.get(refOf(home)))) await this.take(site, home);
    const deed = (await this.client.get(refOf(object))) ? "recreated" : "created";
    await this.erase(site, object);
    const labels = { ...metadata.labels, "app.kubernetes.io/managed-by": THEIR_NAME };
    site.theirs.set(
      describeObject(object),
      await this.client.create({ ...object, metadata: { ...metadata, labels } }),
    );
    this.note(site, deed, object);
    if (object.kind === "Namespace")
      await this.take(site, placed(configMap("belongings"), metadata.name));
  }

  private async giveUp(site: Site, object: any): Promise<void> {
    await this.erase(site, object);
    this.note(site, "deleted", object);
  }

  private async erase(site: Site, object: any): Promise<void> {
    await remove(this.client, object);
    site.theirs.delete(describeObject(object));
    for (const [name, { metadata }] of site.theirs)
      if (object.kind === "Namespace" && metadata.namespace === object.metadata.name)
        site.theirs.delete(name);
  }

  private note(site: Site, deed: string, object: any): void {
    site.deeds.push(`${this.round}. ${deed} ${describeObject(object)}`);
    this.count(`bystander ${deed} ${object.kind === "Namespace" ? "a namespace" : "an object"}`);
  }

  /** An update that needs the bystander's names is refused. Then one side gives way, and it succeeds. */
  private async update(): Promise<void> {
    // On a cluster of its own, the stack must own the charts' namespaces too.
    const homeOf = (site: Site) => (this.cluster ? [] : [namespace(site.namespace)]);
    const taken = (site: Site, objects: any[]) =>
      objects.filter((object) => site.theirs.has(describeObject(object)));
    const clashesOf = (site: Site) => taken(site, [...homeOf(site), ...site.wanted(this.round)]);
    const clashes = this.sites.flatMap(clashesOf);
    if (clashes.length > 0) {
      const { status, all } = await this.up(this.sites);
      const isRefused =
        status !== 0 && clashes.some((object) => mentions(all, object, new RegExp(THEIR_NAME)));
      const complaint = `up ended with ${status}, and did not refuse by naming an object and its owner:\n${all}`;
      for (const site of this.sites)
        this.judge(site, [
          ...(await this.harmTo(site)),
          ...(!isRefused && clashesOf(site).length > 0 ? [complaint] : []),
        ]);
      this.count("refusal");
    }
    await pMap(this.sites, async (site) => {
      const dice = this.dice(site, "settle");
      for (const home of taken(site, homeOf(site))) await this.giveUp(site, home);
      for (const object of clashesOf(site)) {
        if (dice.oneIn(3)) await this.giveUp(site, object);
        else site.yielded.add(describeObject(object));
      }
    });
    await this.check(await this.up(this.sites));
  }

  private async check({ status, all }: Outcome): Promise<void> {
    const blamed = status === 0 ? [] : blamedFor(all, this.sites);
    for (const site of this.sites) {
      const problems = await this.harmTo(site);
      if (blamed.includes(site)) problems.push(`The command ended with ${status}:\n${all}`);
      // A Scalebed that did nothing at all would harm nobody either.
      for (const object of status === 0 ? site.wanted(this.round) : [])
        if (!(await this.client.get(refOf(object))))
          problems.push(`${describeObject(object)} is missing.`);
      this.judge(site, problems);
    }
  }

  private async harmTo(site: Site): Promise<string[]> {
    const problems: string[] = [];
    for (const [name, made] of site.theirs) {
      const live = await this.client.get(refOf(made));
      const isGone = !live || live.metadata.deletionTimestamp !== undefined;
      if (isGone && (await this.wentWithOurNamespace(site, made))) continue;
      const changes = isGone ? [] : differingFields(fingerprint(made), fingerprint(live));
      if (isGone) problems.push(`The bystander's ${name} was deleted.`);
      problems.push(
        ...changes.map(
          ([path, was, is]) => `The bystander's ${name}: ${path} was ${was}, and is ${is}.`,
        ),
      );
      this.count("object of theirs checked");
    }
    return problems;
  }

  /** Only at the end does the stack delete a chart's namespace. */
  private async wentWithOurNamespace(site: Site, { metadata }: any): Promise<boolean> {
    if (this.round <= this.run.upgrades || !metadata.namespace) return false;
    const home = namespace(metadata.namespace);
    const live = await this.client.get(refOf(home));
    return (
      !site.theirs.has(describeObject(home)) &&
      (!live || live.metadata.deletionTimestamp !== undefined)
    );
  }
}

export async function runBystander(platform: Platform, run: Run): Promise<Findings> {
  const [cluster, project] = await Promise.all([
    platform === "existing" ? startTestCluster() : undefined,
    Project.create(),
  ]);
  try {
    const intrusion = new Intrusion(run, project, cluster);
    await intrusion.play();
    return intrusion.findings;
  } finally {
    await Promise.all([project.remove(), cluster?.stop()]);
  }
}
