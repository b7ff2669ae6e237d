import { ENCRYPTED } from "../../components/core/model/stack";
import { isRecord } from "../../lib/model/json";
import { literalPattern } from "../../lib/model/text";
import { childrenOf } from "./tree";

/** Whether this is what `pulumi config set --secret` writes. */
export function isEncrypted(value: unknown): boolean {
  return isRecord(value) && typeof value.secure === "string" && Object.keys(value).length === 1;
}

export function holdsEncrypted(value: unknown): boolean {
  return isEncrypted(value) || childrenOf(value).some(([, child]) => holdsEncrypted(child));
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value, JSON.stringify(value).slice(1, -1), value.trim()];
  return childrenOf(value).flatMap(([, child]) => textsIn(child));
}

/** The message without any text that `decrypted` holds. Pulumi does not say which of it is secret. */
export function withoutSecrets(message: string, decrypted: unknown): string {
  const patterns = textsIn(decrypted)
    .filter((text) => text !== "" && message.toLowerCase().includes(text.toLowerCase()))
    .sort((a, b) => b.length - a.length)
    .map(literalPattern);
  if (patterns.length === 0) return message;
  return message.replace(
    new RegExp(`(?<![a-z0-9])(${patterns.join("|")})(?![a-z0-9])`, "gi"),
    ENCRYPTED,
  );
}
