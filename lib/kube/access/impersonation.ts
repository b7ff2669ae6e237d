import type { User } from "../../model/kubeconfig/user";

/** The headers that ask the server to treat us as someone else. */
export function impersonationHeaders(user: User): Record<string, string | string[]> {
  if (!user.as) return {};
  const escaped = (key: string): string =>
    encodeURIComponent(key).replaceAll("(", "%28").replaceAll(")", "%29");
  const extras = Object.entries(user["as-user-extra"] ?? {});
  // Node sends a header's characters as Latin-1, and the server reads UTF-8.
  const bytes = (value: string): string => Buffer.from(value).toString("latin1");
  return {
    "impersonate-user": bytes(user.as),
    ...(user["as-uid"] && { "impersonate-uid": user["as-uid"] }),
    ...(user["as-groups"] && { "impersonate-group": user["as-groups"].map(bytes) }),
    ...Object.fromEntries(
      extras.map(([key, values]) => [`impersonate-extra-${escaped(key)}`, values.map(bytes)]),
    ),
  };
}
