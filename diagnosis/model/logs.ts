/** How KEDA's operator, its adapter and the API's paths name a namespace. */
const NAMESPACE_MENTION = /namespace\\?"?\s?[:=]\s?\\?"?([a-z0-9-]+)|\/namespaces\/([a-z0-9-]+)/gi;

/** A shared KEDA's log, without the lines that name a namespace of somebody else's. */
export function withoutOthers(log: string, namespaces: readonly string[]): string {
  const isOurs = (line: string): boolean =>
    [...line.matchAll(NAMESPACE_MENTION)].every(([, a, b]) => namespaces.includes(a ?? b ?? ""));
  return log.split("\n").filter(isOurs).join("\n");
}
