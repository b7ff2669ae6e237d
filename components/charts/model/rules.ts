import { DURATION_EXAMPLES, parseDuration } from "../../../lib/model/duration";
import { faultsUnder, InputError, type Fault } from "../../../lib/model/errors";
import { isDnsLabel } from "../../../lib/model/names";
import { isUrl, parseUrl } from "../../../lib/model/urls";
import { listReleases, type ManifestArgs, type Release, type Releases } from "./args";
import { unquotedPlaceholderFaults } from "./placeholders";
import { chartSource } from "./source";
import { parseValuePath } from "./value-paths";

const MAX_RELEASE_NAME = 53;

function refusals(key: string, check: () => unknown): Fault[] {
  try {
    check();
    return [];
  } catch (error) {
    if (error instanceof InputError) return faultsUnder([key], error.faults);
    throw error;
  }
}

function manifestFaults({ source, digest, objects }: ManifestArgs): Fault[] {
  if (source !== undefined) {
    return isUrl(source) ? refusals("source", () => parseUrl(source, ["https", "http"])) : [];
  }
  if (objects === undefined) {
    return [{ path: [], message: "needs a source (a file, a folder or a URL), or objects." }];
  }
  if (digest === undefined) return [];
  return [{ path: ["digest"], message: "pins a source, and there is none. Remove it." }];
}

function ownFaults({ section, name, args }: Release): Fault[] {
  const faults =
    section === "charts" ? refusals("chart", () => chartSource(args)) : manifestFaults(args);
  if (section === "charts") {
    const { releaseName = name } = args;
    if (releaseName.length > MAX_RELEASE_NAME || !releaseName.split(".").every(isDnsLabel)) {
      const allowed = `at most ${MAX_RELEASE_NAME} lower-case letters, digits, hyphens and dots`;
      const message = `Helm does not take "${releaseName}" as a release's name. Give one of ${allowed}.`;
      faults.push({ path: ["releaseName"], message });
    }
    faults.push(...unquotedPlaceholderFaults(args.values, ["values"]));
    for (const key of Object.keys(args.valuesFromFiles ?? {})) {
      const wrong = refusals(key, () => parseValuePath(key));
      faults.push(...faultsUnder(["valuesFromFiles"], wrong));
    }
  }
  for (const entry of args.omit ?? []) {
    if (/^\w+\/[^\s/]+$/.test(entry)) continue;
    const message = `has "${entry}", but each entry must be KIND/NAME, such as ServiceMonitor/extra.`;
    faults.push({ path: ["omit"], message });
  }
  if (args.timeout !== undefined && !parseDuration(args.timeout)) {
    const message = `is "${args.timeout}", but must be more than 0, such as ${DURATION_EXAMPLES}.`;
    faults.push({ path: ["timeout"], message });
  }
  return faults;
}

/** The releases with each after those that it depends on, and the circles that prevent that. */
export function installOrder(releases: readonly Release[]): {
  order: Release[];
  circles: Release[][];
} {
  const byName = new Map(releases.map((release) => [release.name, release]));
  const done = new Set<Release>();
  const circles: Release[][] = [];
  const visit = (release: Release | undefined, trail: Release[]): void => {
    if (!release || done.has(release)) return;
    if (trail.includes(release)) {
      circles.push([...trail.slice(trail.indexOf(release)), release]);
      return;
    }
    for (const name of new Set(release.args.dependsOn))
      visit(byName.get(name), [...trail, release]);
    done.add(release);
  };
  for (const release of releases) visit(release, []);
  return { order: [...done], circles };
}

/** What is wrong with the releases, as far as shows without fetching any. Paths start at a section. */
export function releaseFaults(given: Releases): Fault[] {
  const releases = listReleases(given);
  const names = releases.map(({ name }) => name);
  const { circles } = installOrder(releases);
  return releases.flatMap((release, index) => {
    const faults = ownFaults(release);
    if (names.indexOf(release.name) !== index) {
      faults.push({ path: [], message: "is also the name of some manifests. Rename one of them." });
    }
    const others = names.filter((name) => name !== release.name).join(", ") || "no others";
    for (const name of release.args.dependsOn ?? []) {
      if (names.includes(name)) continue;
      faults.push({
        path: ["dependsOn"],
        message: `"${name}" is not declared. There are: ${others}.`,
      });
    }
    for (const circle of circles.filter(([first]) => first === release)) {
      const trail = circle.map(({ name }) => name).join(" -> ");
      faults.push({ path: ["dependsOn"], message: `goes in a circle: ${trail}. Remove one link.` });
    }
    return faultsUnder([release.section, release.name], faults);
  });
}
