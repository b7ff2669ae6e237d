import type { Fault } from "../../lib/model/errors";
import { valueAt } from "../../lib/model/json";
import type { Override } from "./overrides";
import { startsWith, type Path } from "./tree";
import type { YamlValues } from "./yaml-values";

/** Says where each fault came from: a line of the file, or `--set`. */
export class Locator {
  constructor(
    private readonly file: string,
    private readonly yaml: YamlValues,
    /** Where the file has each full key of the config. */
    private readonly places: ReadonlyMap<string, Path>,
    private readonly overrides: readonly Override[],
  ) {}

  /**
   * The faults with their locations, in the order of the file.
   *
   * @param fromTop Faults whose paths start at the top of the file.
   * @param fromConfig Faults whose paths start at a full key, such as `scalebed:cluster`.
   */
  locate(fromTop: readonly (Fault & { line?: number })[], fromConfig: readonly Fault[]): Fault[] {
    return [
      ...fromTop.map(({ path, message, line = this.yaml.lineOf(path) }) => ({
        path: path[0] === "config" && path.length > 1 ? path.slice(1) : path,
        message,
        line,
      })),
      ...fromConfig.map((fault) => ({
        ...fault,
        line: this.isOverridden(fault.path) ? Infinity : this.yaml.lineOf(this.inFile(fault.path)),
      })),
    ]
      .sort((a, b) => a.line - b.line)
      .map(({ path, message, line }) => ({
        location: line === Infinity ? "--set" : `${this.file}:${line}`,
        path,
        message,
      }));
  }

  /** Whether `--set` gave this value, or made the block that has it or lacks it. */
  isOverridden(path: Path): boolean {
    const isInFile = (at: Path): boolean =>
      valueAt(this.yaml.value, ...this.inFile(at)) !== undefined;
    const parent = path.slice(0, -1);
    return this.overrides.some(
      ({ path: set }) =>
        startsWith(path, set) ||
        (startsWith(set, path) && !isInFile(path)) ||
        (startsWith(set, parent) && !isInFile(parent)),
    );
  }

  /** A path from the top of the file as one from a full key. Empty for what is outside the config. */
  inConfig(path: Path): Path {
    const [key, place] = [...this.places].find(([, at]) => startsWith(path, at)) ?? [];
    return key !== undefined && place ? [key, ...path.slice(place.length)] : [];
  }

  private inFile([key, ...rest]: Path): Path {
    if (key === undefined) return [];
    // A section is checked even when its prefix is wrong.
    const name = String(key).replace(/^[^:]*/, "");
    const place =
      this.places.get(String(key)) ?? [...this.places].find(([typed]) => typed.endsWith(name))?.[1];
    return [...(place ?? ["config", key]), ...rest];
  }
}
