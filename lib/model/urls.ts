import { InputError } from "./errors";

export function isUrl(location: string): boolean {
  return /^[a-z][a-z0-9+.-]*:\/\//i.test(location);
}

/** A path or URL as it may be shown: with no user name, password or query, which may be a token. */
export function printable(location: string | URL): string {
  const text = String(location);
  if (!isUrl(text)) return text;
  const url = URL.parse(text);
  if (url) return `${url.protocol}//${url.host}${url.pathname}`;
  // Often it is a password with an unescaped `/` or `#` that spoils a URL.
  return text.replace(/^([^/]*\/\/).*@/s, "$1").replace(/[?#].*/s, "");
}

export function parseUrl(location: string, schemes: readonly string[]): URL {
  const url = URL.parse(location);
  if (url?.host && schemes.includes(url.protocol.slice(0, -1))) return url;
  const allowed = schemes.map((scheme) => `${scheme}://`).join(" or ");
  throw new InputError(`${printable(location)} is not a valid URL that starts with ${allowed}.`);
}
