import type { z } from "zod";
import { LIMITS, PREFIX } from "../../components/core/model/stack";
import { KUBECONFIG_LIMITS, MANIFEST_LIMITS, MEBIBYTE } from "../../lib/model/input-limits";
import { keysOf } from "../reading/schema-shape";
import { isInside, withoutRepeats, withoutSharedKeys } from "./repeats";
import { rowsOf, type Row } from "./rows";
import { DEFINITIONS, inTerms } from "./terms";

const INTRODUCTION = `<!-- Generated from the schema and program/reference by \`npm run generate\`. -->

# Stack file reference

This page lists every key of a stack file, \`stacks/Pulumi.<name>.yaml\`. Relative paths in the file start at the
folder of \`Pulumi.yaml\`. \`scalebed validate FILE\` checks a file without Pulumi or a cluster.

\`\`\`yaml
# yaml-language-server: $schema=../node_modules/scalebed/stack.schema.json
config:
  scalebed:cluster:
    platform: local
    pools:
      gpu: { max: 2, gpu: { model: h100 } }
\`\`\`

The first line gives completion in editors that use the YAML language server.

${DEFINITIONS}`;

const SPELLING = `## How values are read

Words from a fixed list may have any case, and numbers and booleans may be quoted. An empty key takes its default,
except in a chart's values, where null removes the chart's default. Anchors and \`<<\` work, and shared blocks go under
a top-level key that starts with \`x-\`. Quote dates and text such as \`1.10\` or \`010\`, because Pulumi rewrites them.
Stack files and kubeconfigs may have CRLF, a byte order mark, or UTF-16 with one.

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
pulumi config set --secret --path scalebed:charts.model.values.hfToken
\`\`\`

Only text can be secret, because \`scalebed\` reads numbers, booleans, versions, durations and words from a fixed list
without your passphrase. Pulumi reports only which section holds a secret, so Scalebed hides all that it makes from that
section, including Helm's error messages. Object names and label keys stay readable, so keep secrets out of them.`;

const count = (value: number): string => value.toLocaleString("en-US");

const LIMITS_SECTION = `## Limits

Sizes count YAML aliases as written out.

- A stack file may have ${count(LIMITS.fileBytes / 1024)} KiB, ${count(LIMITS.values)} values, ${count(LIMITS.aliases)} aliases and ${count(LIMITS.nesting)} levels of nesting. Its \`config:\` may have ${count(LIMITS.configBytes / 1024)} KiB
  as JSON, because Pulumi passes it in one environment variable.
- A cluster may have ${count(LIMITS.pools)} pools.
- A kubeconfig may have ${KUBECONFIG_LIMITS.bytes / MEBIBYTE} MiB, about ${count(KUBECONFIG_LIMITS.values)} values and ${KUBECONFIG_LIMITS.nesting} levels, and a list of kubeconfigs ${KUBECONFIG_LIMITS.files} paths.
- A manifest, a chart, its rendering or the input of \`unique-rbac\` may have ${MANIFEST_LIMITS.bytes / MEBIBYTE} MiB and ${MANIFEST_LIMITS.nesting} levels.`;

/** Keeps a description from being read as HTML, emphasis or the end of a cell. */
function escaped(text: string): string {
  return text
    .replace(/`[^`]*`|[<*_\\]/g, (found) => (found.length > 1 ? found : `\\${found}`))
    .replaceAll("|", "\\|")
    .replace(/\s+/g, " ");
}

function tableOf(rows: Row[], section: string): string {
  const lines = rows.map(({ key, allowed, fallback, description }) => {
    const cells = [inTerms(allowed), fallback, description].map(escaped);
    return `| \`${key.slice(section.length + 1)}\` | ${cells.join(" | ")} |`;
  });
  return ["| Key | Value | Default | Meaning |", "|---|---|---|---|", ...lines].join("\n");
}

/** The keys that apply everywhere come first, and then a table for each set of platforms. */
function sectionOf(section: string, all: Row[]): string {
  const self = all.find(({ key }) => key === section);
  const rows = all.filter(({ key }) => isInside(key, section));
  const summary = [
    self?.description,
    self?.fallback === "required" && "Required.",
    rows.length === 0 && `It is ${self?.allowed ?? ""}.`,
  ];
  const tables = [...Map.groupBy(rows, ({ only }) => only.join(", "))]
    .sort(([a], [b]) => a.localeCompare(b))
    .flatMap(([platforms, group]) => [platforms && `### On ${platforms}`, tableOf(group, section)]);
  return [`## \`${section}\``, escaped(summary.filter(Boolean).join(" ")), ...tables]
    .filter(Boolean)
    .join("\n\n");
}

/** The reference page, in Markdown. */
export function referencePage(schema: z.ZodObject): string {
  const sections = Object.entries(keysOf(schema));
  const all = sections.flatMap(([name, each]) => rowsOf(each, PREFIX + name));
  const rows = withoutSharedKeys(withoutRepeats(all));
  const tables = sections.map(([name]) => sectionOf(PREFIX + name, rows));
  return `${[INTRODUCTION, ...tables, SPELLING, LIMITS_SECTION].join("\n\n")}\n`;
}
