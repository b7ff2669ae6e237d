// Generates a small chart and its edits, with what a controller does between them. No I/O.
import { isDeepStrictEqual } from "node:util";
import { Dice } from "./dice";
import { HOOK_SHAPES, SHAPES, type FieldGroup, type Shape } from "./shapes";

export const POLICY = "helm.sh/resource-policy";

export const isKept = ({ metadata }: any): boolean => metadata.annotations?.[POLICY] === "keep";

const HOOK_EVENTS = [
  "pre-install",
  "post-install",
  "pre-upgrade",
  "pre-install,pre-upgrade",
  "post-install,post-upgrade",
  "test",
];
const HOOK_POLICIES = [undefined, "before-hook-creation", "before-hook-creation,hook-succeeded"];

type ShapeName = keyof typeof SHAPES | keyof typeof HOOK_SHAPES;
const shapes: Record<ShapeName, Shape> = { ...SHAPES, ...HOOK_SHAPES };

/** Kinds that controllers act on, or that have two versions, come up more often. */
const DRAWN = [...Object.keys(SHAPES), "web", "web", "widget", "volume"] as ShapeName[];

/** What a controller does to a live object. */
export interface Action {
  verb: "scale" | "inject" | "fill" | "adopt" | "release" | "supplant" | "delete";
  target: any;
}

/** What controllers do to these kinds whatever the chart's author does. */
const ROUTINE: Record<string, Action["verb"]> = {
  Deployment: "scale",
  ValidatingWebhookConfiguration: "inject",
  PersistentVolumeClaim: "fill",
  CustomResourceDefinition: "fill",
};

/** One version of a chart. The controller's actions come before its installation. */
export interface Revision {
  /** The release's key in the stack file. */
  key: string;
  objects: any[];
  actions: Action[];
  /** The names of the edits that led here. */
  edits: string[];
  /** The same and the actions, in words. */
  story: string[];
}

interface Entry {
  shape: ShapeName;
  manifest: any;
  hook?: Record<string, string | undefined>;
  keep?: boolean;
  /** The values of a second copy. */
  repeat?: object;
  controller?: "adopt" | "supplant";
}

export const nameOf = ({ kind, metadata }: any): string => `${kind} ${metadata.name}`;

function rendered({ manifest, hook, keep, repeat }: Entry): any[] {
  const copy = structuredClone(manifest);
  if (hook || keep)
    copy.metadata.annotations = {
      ...copy.metadata.annotations,
      ...hook,
      ...(keep && { [POLICY]: "keep" }),
    };
  return repeat ? [copy, { ...copy, ...repeat }] : [copy];
}

/** The object that holds the path's last key, and that key. */
function placeOf(manifest: any, path: string): [any, string] {
  const keys = path.split(".");
  return [keys.slice(0, -1).reduce((parent, key) => parent[key], manifest), keys.at(-1)!];
}

class Author {
  private declared: Entry[] = [];
  private dropped: Entry[] = [];
  private justDropped: Entry[] = [];
  /** The declared objects that this revision has not edited yet. */
  private untouched: Entry[] = [];
  private actions: Action[] = [];
  private story: string[] = [];
  private key: string;
  private serial = 0;

  constructor(
    private readonly dice: Dice,
    private readonly name: string,
  ) {
    this.key = name;
  }

  /** Each says what it did, or nothing if the chart has no object for it. */
  readonly edits: Record<string, () => string | undefined> = {
    "change a field": () => this.setField("plain"),
    "change a defaulted field": () => this.setField("defaulted"),
    "empty a key": () => this.setField("empty"),
    "change an immutable field": () =>
      this.setField("immutable", (entry) => !entry.keep && !entry.controller),
    "change the API version": () =>
      this.edit(
        ({ shape }) => shapes[shape].convert,
        ({ shape, manifest }) => (shapes[shape].convert!(manifest), manifest.apiVersion),
      ),
    "add an object": () => this.add(this.dice.pick(DRAWN)),
    "add a hook": () => this.addHook(),
    "drop an object": () =>
      this.edit(
        () => true,
        (entry) => this.drop(entry),
      ),
    "rename an object": () =>
      this.edit(
        ({ hook, shape }) => !hook && shape !== "definition",
        (entry) => {
          const manifest = structuredClone(entry.manifest);
          manifest.metadata.name = `new${++this.serial}-${manifest.metadata.name}`.replace(
            /-new\d+/,
            "",
          );
          this.drop(entry);
          this.declared.push({ shape: entry.shape, keep: entry.keep, manifest });
          return manifest.metadata.name;
        },
      ),
    // Helm accepts a second copy only of an object that it has installed.
    "repeat an object": () =>
      this.edit(
        ({ shape }) => ["settings", "role", "account", "service"].includes(shape),
        (entry) => {
          const differs = entry.shape === "settings" && entry.manifest.data?.a;
          entry.repeat = differs ? { data: { ...entry.manifest.data, a: "last" } } : {};
          return JSON.stringify(entry.repeat);
        },
      ),
    "toggle resource-policy": () =>
      this.edit(
        ({ hook }) => !hook,
        (entry) => {
          entry.keep = !entry.keep;
          return entry.keep ? "keep" : "none";
        },
      ),
    "drop a kept object": () =>
      this.edit(
        ({ keep }) => keep,
        (entry) => this.drop(entry),
      ),
    "declare an object again": () =>
      this.declareAgain(({ controller, hook }) => !controller && !hook),
    "pass an object to a controller": () =>
      this.edit(
        ({ shape, hook, controller }) => !shapes[shape].clusterWide && !hook && !controller,
        (entry) => {
          entry.controller = this.dice.pick(["adopt", "adopt", "supplant"] as const);
          this.act(entry.controller, entry);
          return entry.controller === "adopt" && this.dice.oneIn(3)
            ? "still declared"
            : this.drop(entry);
        },
      ),
    "take an object from a controller": () => this.declareAgain(({ controller }) => controller),
    "lose a live object": () =>
      this.edit(
        ({ hook, controller }) => !hook && !controller,
        (entry) => (this.act("delete", entry), "still declared"),
      ),
    "rename the release": () => (this.key = `${this.name}-key${++this.serial}`),
  };

  first(): Revision {
    const added = Array.from({ length: 5 }, () => this.add(this.dice.pick(DRAWN)));
    if (this.dice.oneIn(3)) added.push(this.addHook());
    this.story = [`install ${added.join(", ")}`];
    return this.revision([]);
  }

  next(): Revision {
    this.actions = [];
    this.story = [];
    this.untouched = [...this.declared];
    this.dropped.push(...this.justDropped.splice(0));
    for (const entry of this.declared) {
      entry.repeat = undefined;
      const verb = ROUTINE[entry.manifest.kind];
      if (verb && this.dice.oneIn(2)) this.act(verb, entry);
    }
    // Fields are what charts change most.
    const deck = [...Object.keys(this.edits), ...Object.keys(this.edits).slice(0, 4)];
    const done: string[] = [];
    for (const edit of this.dice.shuffled(deck)) {
      const what = done.length < 3 && this.edits[edit]();
      if (!what) continue;
      done.push(edit);
      this.story.push(`${edit}: ${what}`);
    }
    return this.revision(done);
  }

  private revision(edits: string[]): Revision {
    const { key, actions, story } = this;
    return { key, objects: this.declared.flatMap(rendered), actions, edits, story };
  }

  private act(verb: Action["verb"], { manifest }: Entry): void {
    this.actions.push({ verb, target: structuredClone(manifest) });
    this.story.push(`(controller) ${verb} ${nameOf(manifest)}`);
  }

  private add(shape: ShapeName, hook?: Entry["hook"]): string {
    const manifest = shapes[shape].make(`${shape}${++this.serial}`);
    const entry = { shape, manifest, hook, keep: !hook && this.dice.oneIn(6) };
    const groups = this.dice
      .shuffled(["plain", "defaulted", "empty"] as const)
      .slice(0, this.dice.below(3));
    const values = groups.flatMap((group) =>
      shapes[shape][group] ? this.assign(entry, group) : [],
    );
    this.declared.push(entry);
    const traits = [
      ...values,
      ...(entry.keep ? ["keep"] : []),
      ...Object.values(hook ?? {}).filter(Boolean),
    ];
    return nameOf(manifest) + (traits.length > 0 ? ` (${traits.join("; ")})` : "");
  }

  private addHook(): string {
    return this.add(this.dice.pick(["notice", "notice", "task"] as const), {
      "helm.sh/hook": this.dice.pick(HOOK_EVENTS),
      "helm.sh/hook-delete-policy": this.dice.pick(HOOK_POLICIES),
    });
  }

  private drop(entry: Entry): string {
    this.declared = this.declared.filter((other) => other !== entry);
    this.justDropped.push(entry);
    return "dropped";
  }

  private declareAgain(suits: (entry: Entry) => unknown): string | undefined {
    const entry = this.dice.shuffled(this.dropped).find(suits);
    if (!entry) return undefined;
    if (entry.controller) this.act(entry.controller === "adopt" ? "release" : "delete", entry);
    entry.controller = undefined;
    this.dropped = this.dropped.filter((other) => other !== entry);
    this.declared.push(entry);
    return nameOf(entry.manifest);
  }

  private edit(
    suits: (entry: Entry) => unknown,
    change: (entry: Entry) => string,
  ): string | undefined {
    const entry = this.dice.shuffled(this.untouched).find(suits);
    if (!entry) return undefined;
    this.untouched = this.untouched.filter((other) => other !== entry);
    return `${nameOf(entry.manifest)}, ${change(entry)}`;
  }

  private setField(
    group: FieldGroup,
    suits: (entry: Entry) => boolean = () => true,
  ): string | undefined {
    return this.edit(
      (entry) => shapes[entry.shape][group] && suits(entry),
      (entry) => this.assign(entry, group),
    );
  }

  private assign({ shape, manifest }: Entry, group: FieldGroup): string {
    const [path, values] = this.dice.pick(Object.entries(shapes[shape][group]!));
    const [parent, key] = placeOf(manifest, path);
    const others = values.filter((value) => !isDeepStrictEqual(value, parent[key]));
    parent[key] = structuredClone(this.dice.pick(others.length > 0 ? others : values));
    return `${path} ${parent[key] === undefined ? "removed" : `= ${JSON.stringify(parent[key])}`}`;
  }
}

export const EDITS = Object.keys(new Author(new Dice(""), "").edits);

/** A chart's first revision, and one more for each upgrade. */
export function historyOf(seed: string, chart: string, upgrades: number): Revision[] {
  const author = new Author(new Dice(`${seed}/${chart}`), chart);
  return [author.first(), ...Array.from({ length: upgrades }, () => author.next())];
}

/** What led up to a revision, for the report of a failure. */
export function storyOf(history: readonly Revision[], last: number): string {
  const lines = history
    .slice(0, last + 1)
    .flatMap(({ story }, index) => story.map((line) => `  ${index}. ${line}`));
  return lines.join("\n");
}
