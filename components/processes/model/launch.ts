// From a pod and a process's own settings to the arguments and variables that it starts with.
import { mapValues } from "../../../lib/model/json";
import { literalPattern } from "../../../lib/model/text";
import { withPorts, type HostProcess, type Ports } from "./host-process";
import { variablesOf, withVariables, type PodSetting } from "./pod-inputs";
import { portNumber } from "./pod-template";

/** What this machine gives a process. */
export interface Surroundings {
  ports: Ports;
  /** From each mount path to its place on this machine. */
  places: Record<string, string>;
  /** The variables that every process gets, unless its pod or its settings have others. */
  variables: Record<string, string>;
}

export interface Launch {
  args: string[];
  env: Record<string, string>;
  files: Record<string, string>;
}

/** Replaces each mount path where it is a whole path or the start of one, but not part of a URL. */
export function withPlaces(text: string, places: Record<string, string>): string {
  const paths = Object.keys(places)
    .sort((a, b) => b.length - a.length)
    .map(literalPattern);
  const pattern = new RegExp(`(?<=^|[\\s=,:"']|file://)(?:${paths.join("|")})(?![\\w.-])`, "g");
  return text.replace(pattern, (found) => places[found] ?? found);
}

export function launchOf(
  process: HostProcess,
  pod: PodSetting,
  { ports, places, variables }: Surroundings,
): Launch {
  const placed = (text: string): string => withPlaces(text, places);
  const own = (text: string): string =>
    withPorts(placed(text), (port) => ports[portNumber(pod.container, port) ?? ""]);
  const env = {
    ...variables,
    ...mapValues(variablesOf(pod), placed),
    ...mapValues(process.env ?? {}, own),
  };
  // Manifests often put flags in `command`, after the entry point that the process replaces.
  const { command = [], args = [] } = pod.container;
  const firstFlag = command.findIndex((word) => word.startsWith("--"));
  const inherited = [...(firstFlag > 0 ? command.slice(firstFlag) : []), ...args].filter((arg) =>
    new RegExp(process.inherits ?? "").test(arg),
  );
  return {
    args: [
      ...(process.leading ?? []).map(own),
      ...[...inherited.map(placed), ...(process.args ?? []).map(own)].map((arg) =>
        withVariables(arg, env),
      ),
    ],
    env,
    files: mapValues(process.files ?? {}, (text) => withVariables(own(text), env)),
  };
}

const LETTERS = Array.from({ length: 26 }, (_, index) => String.fromCharCode(97 + index));

/**
 * Go's proxy variables cannot say "only `.svc`", and the proxy serves nothing else. So these name what
 * is reached directly: every address, every country's domain, and the other common ones.
 */
const OUTSIDE = [
  "localhost,127.0.0.1,0.0.0.0/0,::/0",
  ..."com net org edu gov int info biz dev app cloud tech xyz internal corp lan home test example"
    .split(" ")
    .map((domain) => `.${domain}`),
  ...LETTERS.flatMap((first) => LETTERS.map((second) => `.${first}${second}`)),
];

/** The variables by which a process reaches Services. */
export function proxyVariables(port: number, alsoDirect = ""): Record<string, string> {
  const url = `http://127.0.0.1:${port}`;
  const named = alsoDirect.split(",").filter((host) => !/^\s*(\*|.*\b(svc|local))?\s*$/.test(host));
  const variables = {
    HTTP_PROXY: url,
    HTTPS_PROXY: url,
    NO_PROXY: [...OUTSIDE, ...named].join(","),
  };
  // curl, for one, reads only the lower case.
  const lowerCase = Object.entries(variables).map(
    ([name, value]) => [name.toLowerCase(), value] as const,
  );
  return { ...variables, ...Object.fromEntries(lowerCase) };
}
