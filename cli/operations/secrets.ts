/** The default backend is protected by its folder's mode, not by this passphrase. */
export const PUBLISHED_PASSPHRASE = "scalebed";

/** The salt of that passphrase. A stack file that carries it is never written to by plain Pulumi. */
export const PUBLISHED_SALT =
  "v1:c2NhbGViZWQ=:v1:TMQSNaNlRHU8SGG8:JkDIwf/oYLjmValeulNKPwyNm0jaeA==";

/** Adds or drops the published salt, which would reject any other passphrase. The user's own stays. */
export function withFittingSalt(
  settings: Record<string, unknown>,
  usesPublishedPassphrase: boolean,
): Record<string, unknown> {
  const { encryptionsalt = PUBLISHED_SALT, ...rest } = settings;
  if (encryptionsalt !== PUBLISHED_SALT) return settings;
  return usesPublishedPassphrase && !rest.secretsprovider ? { encryptionsalt, ...rest } : rest;
}
