import {
  isAlias,
  isMap,
  isScalar,
  visit,
  type Alias,
  type Node,
  type ParsedNode,
  type Scalar,
  type YAMLMap,
} from "yaml";
import { LIMITS } from "../../components/core/model/stack";
import type { Fault } from "../../lib/model/errors";
import { RESERVED_KEY, TOO_DEEP, UNQUOTED_DATE } from "./hazards";
import { refusal } from "./report";
import { resolvePlain } from "./scalars";
import { pathId, type Path } from "./tree";
import { show, visible } from "./wording";
import { parseSyntax, TOO_MANY_VALUES, type Syntax } from "./yaml-syntax";

const TAGS = ["str", "map", "seq", "merge"].map((name) => `tag:yaml.org,2002:${name}`);

/** An unquoted value that does not come out as it was typed, such as `1.10` or `010`. */
export interface Respelt {
  path: Path;
  source: string;
  value: number | boolean;
}

/** A YAML file's values as Pulumi reads them, and the line of each. */
export class YamlValues {
  readonly value: unknown;
  readonly faults: (Fault & { line: number })[] = [];
  readonly respelt: Respelt[] = [];
  private readonly lines = new Map<string, number>();
  private readonly targets = new Map<Alias, Node | undefined>();
  private readonly syntax: Syntax;
  private count = 0;
  private characters = 0;

  constructor(
    text: string,
    private readonly file: string,
  ) {
    this.syntax = parseSyntax(text, file);
    this.findAnchors();
    this.value = this.read(this.syntax.root, []);
  }

  /** The line of the key at this path, or of the nearest one above it. */
  lineOf(path: Path): number {
    return path.length === 0 ? 1 : (this.lines.get(pathId(path)) ?? this.lineOf(path.slice(0, -1)));
  }

  private findAnchors(): void {
    const anchors = new Map<string, Node>();
    visit(this.syntax.root, {
      Value: (_, node) => {
        if (node.anchor) anchors.set(node.anchor, node);
      },
      Alias: (_, alias, ancestors) => {
        const target = anchors.get(alias.source);
        const name = visible(alias.source);
        if (!target)
          this.stop(
            alias,
            "has an alias with no anchor above it. If it is text that starts with *, put it in quotes.",
          );
        if (ancestors.includes(target)) this.stop(alias, `uses *${name} inside &${name} itself.`);
        this.targets.set(alias, target);
        if (this.targets.size > LIMITS.aliases) {
          this.stop(alias, `has more than ${LIMITS.aliases} aliases, which is the limit.`);
        }
      },
    });
  }

  private read(given: ParsedNode | null, path: Path): unknown {
    const node = this.follow(given, path);
    if (node === null) return null;
    if (isScalar(node)) return this.readScalar(node, path);
    if (isMap(node)) return Object.fromEntries(this.readBlock(node, path, new Set()));
    return node.items.map((item, index) => {
      this.lines.set(pathId([...path, index]), this.lineAt(item));
      return this.read(item, [...path, index]);
    });
  }

  private follow(given: ParsedNode | null, path: Path): Exclude<ParsedNode, Alias> | null {
    if (given === null) return null;
    if (++this.count > LIMITS.values) this.stop(given, TOO_MANY_VALUES);
    if (path.length > LIMITS.nesting) this.stop(given, TOO_DEEP);
    const node = (isAlias(given) ? this.targets.get(given) : given) as Exclude<ParsedNode, Alias>;
    if (isScalar(node) && (this.characters += node.source.length) > LIMITS.fileBytes) {
      this.stop(
        given,
        `is larger than ${LIMITS.fileBytes / 1024} KiB with aliases written out, which is the limit.`,
      );
    }
    if (node.tag !== undefined && !TAGS.includes(node.tag)) {
      this.refuse(
        node,
        path,
        "has a YAML tag other than !!str. Remove it, or put text that starts with ! in quotes.",
      );
    }
    return node;
  }

  private readScalar(node: Scalar.Parsed, path: Path): unknown {
    const { source } = node;
    const value = isPlain(node) ? resolvePlain(source) : source;
    if (value instanceof Date || Number.isNaN(value)) {
      const notFinite = `Pulumi cannot pass on the number ${source}. Put it in quotes.`;
      this.refuse(node, path, value instanceof Date ? UNQUOTED_DATE : notFinite);
      return source;
    }
    if (value !== null && typeof value !== "string" && String(value) !== source) {
      this.respelt.push({ path, source, value });
    }
    return value;
  }

  /** A block's own keys win over merged ones, and an earlier merge over a later one. */
  private readBlock(node: YAMLMap.Parsed, path: Path, taken: Set<string>): [string, unknown][] {
    const entries: [string, unknown][] = [];
    const seen = new Map<string, number>();
    let merged: ParsedNode | null | undefined;
    for (const { key: keyNode, value } of node.items) {
      const key = this.readKey(keyNode, path);
      if (key === undefined) continue;
      const first = seen.get(key);
      seen.set(key, first ?? this.lineAt(keyNode));
      if (first !== undefined) {
        this.refuse(keyNode, [...path, key], `is given twice, first on line ${first}. Keep one.`);
      } else if (key === "<<" && isScalar(keyNode) && isPlain(keyNode)) {
        merged = value;
      } else if (!taken.has(key)) {
        taken.add(key);
        this.lines.set(pathId([...path, key]), this.lineAt(keyNode));
        entries.push([key, this.read(value, [...path, key])]);
      }
    }
    if (merged === undefined) return entries;
    const sources = merged && !isMap(merged) && "items" in merged ? merged.items : [merged];
    return entries.concat(
      sources.flatMap((given) => {
        const source = this.follow(given, path);
        if (isMap(source)) return this.readBlock(source, path, taken);
        this.refuse(given ?? node, path, "<< can merge only blocks of keys, as in <<: *defaults.");
        return [];
      }),
    );
  }

  private readKey(given: ParsedNode, path: Path): string | undefined {
    const node = this.follow(given, path);
    if (!isScalar(node)) {
      this.refuse(
        given,
        path,
        "has a block or a list as a key. Put text that starts with {{ in quotes.",
      );
      return undefined;
    }
    const { source } = node;
    const value = isPlain(node) ? resolvePlain(source) : source;
    const isKept = typeof value === "string" || (value !== null && String(value) === source);
    if (isKept && source !== "__proto__") return source;
    this.refuse(
      node,
      path,
      isKept
        ? RESERVED_KEY
        : `YAML does not read the key ${show(source)} as text. Put it in quotes.`,
    );
    return undefined;
  }

  private lineAt(node: Node): number {
    return this.syntax.lineAt(node.range?.[0] ?? 0);
  }

  private refuse(node: Node, path: Path, message: string): void {
    this.faults.push({ line: this.lineAt(node), path, message });
  }

  private stop(node: Node, message: string): never {
    throw refusal([{ location: `${this.file}:${this.lineAt(node)}`, path: [], message }]);
  }
}

function isPlain(node: Scalar): boolean {
  return node.type === "PLAIN" && node.tag === undefined;
}
