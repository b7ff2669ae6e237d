import { z } from "zod";
import { LIMITS, PREFIX } from "../../components/core/model/stack";
import { KUBECONFIG_LIMITS, MANIFEST_LIMITS, MEBIBYTE } from "../../lib/model/input-limits";
import { coreOf, keysOf, type Schema } from "../reading/schema-shape";
import { rowsOf, type Row } from "./rows";

const INTRODUCTION = `<!-- Generated from the schema and program/reference by \`npm run generate\`. -->

# Stack file reference

A stack is the file \`stacks/Pulumi.<name>.yaml\`. Relative paths in it start at the folder of \`Pulumi.yaml\`.
\`scalebed validate FILE\` reports every fault with its line, or prints the file with its defaults.

\`\`\`yaml
# yaml-language-server: $schema=../node_modules/scalebed/stack.schema.json
config:
  scalebed:cluster:
    platform: local
    pools:
      gpu: { max: 2, gpu: { model: h100 } }
\`\`\`

The first line gives completion in editors that use the YAML language server. In a checkout of Scalebed
the path is \`../stack.schema.json\`.`;

const SPELLING = `## How values are read

\`scalebed\` and plain \`pulumi\` read the same values from a file.

| You write | It means |
|---|---|
| \`platform: AKS\`, \`model: H100\` | Words from a fixed list may have any case. Keys and names may not |
| \`max: "3"\`, \`taint: "false"\`, \`taint: no\` | The number or the boolean |
| \`kubernetesVersion: 1.30\`, \`version: v2.19.0\` | \`"1.30"\` and \`"2.19.0"\` |
| \`90s\`, \`1h30m\`, \`1H 30M\`, \`2d\` | A duration. A number with no unit is refused |
| A key with nothing after it | Its default, or an empty block. In a chart's values it stays null, which removes the chart's default |
| Anchors, aliases and \`<<\` | As in YAML. Keep shared blocks under a top-level key that starts with \`x-\` |
| CRLF, a byte order mark, UTF-16 with one | The same text |
| \`1.10\`, \`010\` or \`1e3\` as text, without quotes | Pulumi passes on 1.1, 8 and 1000. A label value or free text with a fraction is refused; elsewhere \`scalebed\` warns |
| \`2026-01-31\` without quotes | Refused, because Pulumi rewrites dates |
| A key twice, a tab as indentation, a second document, \`__proto__\`, a tag other than \`!!str\` | Refused |

## Overrides

\`--set PATH=VALUE\` changes one value for a run of \`scalebed\`. The \`scalebed:\` prefix is optional.

\`\`\`sh
--set cluster.pools.gpu.max=3
--set 'cluster.pools.gpu.labels["example.com/team"]=ml'
--set 'cluster.pools.gpu.taints[0]=dedicated=ml:NoSchedule'
--set 'cluster.pools.cpu={"max": 2}'
\`\`\`

Whole numbers, \`true\`, \`false\`, \`null\`, and blocks and lists in JSON keep their type. Anything else is text,
and so is a value in double quotes.

## Secrets

\`\`\`sh
pulumi config set --secret --path 'scalebed:keda.values.token'
\`\`\`

Text can be secret. Numbers, booleans, versions, durations and words from a fixed list cannot, because
\`scalebed\` reads them without your passphrase. \`validate\` shows an encrypted value as \`[secret]\`; the program
checks it once Pulumi has decrypted it, and shows no value of that section in a fault. Keep secrets out of
names, which Pulumi stores in the clear.`;

const count = (value: number): string => value.toLocaleString("en-US");

const LIMITS_TABLE = `## Limits

| What | At most |
|---|---|
| The file, with aliases written out | ${count(LIMITS.fileBytes / 1024)} KiB |
| \`config:\` as JSON, which Pulumi hands over in one environment variable | ${count(LIMITS.configBytes / 1024)} KiB |
| Values, with aliases written out | ${count(LIMITS.values)} |
| Levels of nesting | ${count(LIMITS.nesting)} |
| Aliases | ${count(LIMITS.aliases)} |
| Pools in a cluster | ${count(LIMITS.pools)} |
| Nodes in a pool | ${count(LIMITS.nodesInPool)} |
| Faults shown in one run | ${count(LIMITS.faultsShown)} |

| Other files | At most |
|---|---|
| A kubeconfig | ${KUBECONFIG_LIMITS.bytes / MEBIBYTE} MiB, about ${count(KUBECONFIG_LIMITS.values)} values, and ${KUBECONFIG_LIMITS.nesting} levels of nesting |
| A list of kubeconfigs | ${KUBECONFIG_LIMITS.files} paths |
| A manifest, what a chart renders, or the input of \`unique-rbac\` | ${MANIFEST_LIMITS.bytes / MEBIBYTE} MiB with aliases written out, and ${MANIFEST_LIMITS.nesting} levels of nesting |
| A downloaded chart | ${MANIFEST_LIMITS.bytes / MEBIBYTE} MiB |`;

/** Keeps a description from being read as HTML, emphasis or the end of a cell. */
function escaped(text: string): string {
  return text
    .replace(/`[^`]*`|[<*_\\]/g, (found) => (found.length > 1 ? found : `\\${found}`))
    .replaceAll("|", "\\|")
    .replace(/\s+/g, " ");
}

function tableOf(rows: Row[]): string {
  const lines = rows.map(({ key, allowed, fallback, description, only }) => {
    const scope = only.length > 0 ? `**${only.join(", ")}:** ` : "";
    const cells = [`\`${key}\``, escaped(allowed), escaped(fallback), scope + escaped(description)];
    return `| ${cells.join(" | ")} |`;
  });
  return ["| Key | Value | Default | Meaning |", "|---|---|---|---|", ...lines].join("\n");
}

function sectionOf(name: string, schema: Schema, named: ReadonlyMap<Schema, string>): string {
  const [self, ...rows] = rowsOf(schema, named);
  const summary = [
    self?.description,
    self?.fallback === "required" && "Required.",
    rows.length === 0 && `It is ${self?.allowed ?? ""}.`,
  ];
  const parts = [`## \`${PREFIX}${name}\``, escaped(summary.filter(Boolean).join(" "))];
  return [...parts, ...(rows.length > 0 ? [tableOf(rows)] : [])].join("\n\n");
}

/** The reference page, in Markdown. */
export function referencePage(sections: z.ZodObject): string {
  const entries = Object.entries(keysOf(sections));
  const named = new Map(
    entries
      .map(([name, schema]) => [coreOf(schema), PREFIX + name] as const)
      .filter(([core]) => core instanceof z.ZodObject || core instanceof z.ZodDiscriminatedUnion),
  );
  const tables = entries.map(([name, schema]) => sectionOf(name, schema, named));
  return `${[INTRODUCTION, ...tables, SPELLING, LIMITS_TABLE].join("\n\n")}\n`;
}
