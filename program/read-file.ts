// A stack's settings as the command line reads them: from the file, without Pulumi.
import { stringify } from "yaml";
import { PREFIX } from "../components/core/model/stack";
import { InputError, type Fault } from "../lib/model/errors";
import { valueAt } from "../lib/model/json";
import { checkStack } from "./parse";
import { NAMESPACE, ourConfig } from "./reading/config-keys";
import { decodeText, FORBIDDEN, readBytes } from "./reading/file-text";
import { handOverFaults } from "./reading/hazards";
import { readLayout } from "./reading/layout";
import { Locator } from "./reading/locator";
import { applyOverride, parseOverride, type Override } from "./reading/overrides";
import { refusal, warningText } from "./reading/report";
import { holdsEncrypted } from "./reading/secrets";
import type { Block } from "./reading/tree";
import { visible } from "./reading/wording";
import { YamlValues, type Respelt } from "./reading/yaml-values";
import { stackWarnings } from "./rules";
import type { StackSpec } from "./schema";

export interface ReadOptions {
  /** `--set` arguments, applied in order, such as `["cluster.pools.gpu.max=3"]`. Default: none. */
  set?: readonly string[];
  /** The name in `Pulumi.yaml`, which owns the keys that have no prefix. Default `scalebed`. */
  project?: string;
}

export interface StackFile {
  /** Checked, with its defaults. An encrypted value is the text `[secret]`. */
  spec: StackSpec;
  warnings: string[];
  /** All of `config:` by full key, with the overrides and no defaults. Secrets stay encrypted. */
  config: Record<string, unknown>;
  /** Pulumi's keys beside `config:`, such as `encryptionsalt`. */
  settings: Record<string, unknown>;
  /** The sections that hold an encrypted value, which only this file's `settings` can open. */
  secretSections: string[];
}

/** Reads and checks a stack file. Throws an `InputError` with every fault, each with its line. */
export async function readStackFile(file: string, options: ReadOptions = {}): Promise<StackFile> {
  return parseStackFile(await readBytes(file), file, options);
}

/** As `readStackFile`, for content that is at hand. `file` names it in messages. */
export function parseStackFile(
  content: Buffer | string,
  file: string,
  { set = [], project = NAMESPACE }: ReadOptions = {},
): StackFile {
  const yaml = new YamlValues(decodeText(Buffer.from(content), file), file);
  const layout = readLayout(structuredClone(yaml.value), project);
  const { config, settings } = layout;
  const overrides = applyOverrides(config, set);
  const locator = new Locator(file, yaml, layout.places, overrides.applied);

  const ours = ourConfig(config, project);
  const unfit = handOverFaults(config);
  const { spec, faults } =
    unfit.length > 0 ? { spec: undefined, faults: unfit } : checkStack(ours.sections);
  const all = [
    ...locator.locate([...yaml.faults, ...layout.faults], [...ours.faults, ...faults]),
    ...overrides.faults,
  ];
  if (!spec || all.length > 0) throw refusal(all);

  const respelt = yaml.respelt.flatMap((found) => respellingWarnings(found, spec, locator));
  const warnings = locator.locate(layout.warnings, [...ours.warnings, ...respelt]);
  return {
    spec,
    warnings: [...warnings.map(warningText), ...stackWarnings(spec)],
    config,
    settings,
    secretSections: Object.keys(ours.sections).filter((name) =>
      holdsEncrypted(ours.sections[name]),
    ),
  };
}

/** The text of a stack file from which Pulumi reads exactly these values. */
export function formatStackFile({
  settings,
  config,
}: Pick<StackFile, "settings" | "config">): string {
  // Pulumi's rules for unquoted text are not the library's, and it refuses more characters.
  const text = stringify(
    { ...settings, config },
    { defaultStringType: "QUOTE_DOUBLE", doubleQuotedAsJSON: true, aliasDuplicateObjects: false },
  );
  return text.replace(new RegExp(FORBIDDEN, "gu"), visible);
}

function applyOverrides(
  config: Block,
  set: readonly string[],
): { applied: Override[]; faults: Fault[] } {
  const applied: Override[] = [];
  const faults: Fault[] = [];
  for (const argument of set) {
    try {
      const override = parseOverride(argument);
      applyOverride(config, override);
      applied.push(override);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      faults.push(...error.faults);
    }
  }
  return { applied, faults };
}

function respellingWarnings(
  { path, source, value }: Respelt,
  spec: StackSpec,
  locator: Locator,
): Fault[] {
  const [key = "", ...rest] = locator.inConfig(path);
  if (!String(key).startsWith(PREFIX) || locator.isOverridden([key, ...rest])) return [];
  const result = valueAt(spec, String(key).slice(PREFIX.length), ...rest);
  if (result === source || result === undefined || typeof result === "boolean") return [];
  const message = `YAML reads ${source} as ${String(value)}. To keep it as typed, put it in quotes.`;
  return [{ path: [key, ...rest], message }];
}
