import { InputError } from "../../../lib/model/errors";
import { isUrl, parseUrl, printable } from "../../../lib/model/urls";

/** Which chart, exactly. */
export interface ChartRef {
  /**
   * Where the chart is: a folder or archive (`./charts/app`), an archive's URL, a repository's URL
   * followed by the chart's name (`https://flagger.app/flagger`), or `oci://HOST/PATH/NAME`.
   */
  chart: string;
  /** One exact version, such as `1.44.0`. Required for a repository and for OCI. */
  version?: string;
  /** The sha256 of the chart's archive, in hexadecimal. Required for a remote chart. */
  digest?: string;
}

export type RemoteChart =
  | { type: "archive"; url: URL; file: string }
  | { type: "repository" | "oci"; url: URL; name: string; version: string };

export type ChartSource = RemoteChart | { type: "local"; path: string };

const ARCHIVE = /\.(tgz|tar\.gz)$/;
const EXACT_VERSION = /^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/;

/** Publishers write `v1.2.3` or `1.2.3`, and Helm takes either for the other. The given one is first. */
export function spellingsOf(version: string): string[] {
  return [version, version.startsWith("v") ? version.slice(1) : `v${version}`];
}

/** Says what sort of place a reference names, and refuses one that could mean several charts. */
export function chartSource({ chart, version, digest }: ChartRef): ChartSource {
  if (version !== undefined && !EXACT_VERSION.test(version)) {
    throw new InputError(`"${version}" is not one exact version. Write one such as 1.44.0.`);
  }
  if (digest !== undefined && !/^[0-9a-f]{64}$/.test(digest)) {
    throw new InputError(`"${digest}" is not a sha256 digest. Write its 64 hexadecimal digits.`);
  }
  if (!isUrl(chart)) return { type: "local", path: chart };
  const url = parseUrl(chart, ["https", "http", "oci"]);
  const name = url.pathname.replace(/\/$/, "").split("/").at(-1) ?? "";
  if (url.protocol !== "oci:" && ARCHIVE.test(name)) return { type: "archive", url, file: name };
  if (!/^\w[\w.-]*$/.test(name)) {
    throw new InputError(
      `${printable(chart)} must end in the chart's name, as https://flagger.app/flagger does. ` +
        "The version and the digest have keys of their own.",
    );
  }
  if (version === undefined) {
    throw new InputError(`${printable(chart)} needs a version, such as 1.44.0.`);
  }
  return { type: url.protocol === "oci:" ? "oci" : "repository", url, name, version };
}
