// Takes out of an object the fields that may hold a secret, and has the masker learn those that do.
import { isRecord, mapValues } from "../../lib/model/json";
import type { KubeObject } from "../../lib/model/kube-object";
import { HIDDEN, namesCredential, type Masker } from "./masker";

/** Stands for a literal value that is left out whether or not it is secret. */
const LEFT_OUT = "[left out]";

/** Both repeat the whole manifest. */
const DROPPED = ["managedFields", "kubectl.kubernetes.io/last-applied-configuration"];

/** Where a custom resource holds the contents of a Secret or a ConfigMap that is to be made. */
const CONTENTS = ["data", "stringData", "binaryData", "encryptedData"];

/** Each type of trigger has its own words for a credential, so this errs towards hiding. */
const TRIGGER_CREDENTIAL = /pass|secret|token|key|cred|auth|connection|header|dsn|cert/i;
const TRIGGER_REFERENCE = /(FromEnv|Name|Modes?|keyspace)$/;

/** What a Secret of Kubernetes' own types holds besides the secret. */
const PUBLIC_KEYS =
  /^(namespace|ca\.crt|tls\.crt|token-id|expiration|description|auth-extra-groups)$/;

export function learnSecret(secret: KubeObject & { data?: object }, masker: Masker): void {
  for (const [key, encoded] of Object.entries(secret.data ?? {})) {
    if (PUBLIC_KEYS.test(key)) continue;
    masker.learn(Buffer.from(String(encoded), "base64").toString());
  }
}

class Scrubber {
  constructor(
    private readonly masker: Masker,
    private readonly contents: readonly string[],
  ) {}

  /** @param path The keys that lead to the value. A list adds none. */
  visit(value: unknown, path: readonly string[]): unknown {
    if (typeof value === "string") return this.text(value, path);
    if (Array.isArray(value)) return this.list(value, path);
    if (!isRecord(value)) return value;
    const key = path.at(-1) ?? "";
    if (
      this.contents.includes(key) &&
      Object.values(value).every((each) => typeof each === "string")
    )
      return mapValues(value, () => LEFT_OUT);
    const isVariable = /env$|^httpHeaders$/i.test(key) || namesCredential(String(value.name));
    if (isVariable && typeof value.value === "string") {
      if (namesCredential(String(value.name))) this.masker.learn(value.value);
      else this.masker.learnWithin(value.value);
      return { ...value, value: LEFT_OUT };
    }
    return Object.fromEntries(
      Object.entries(value)
        .filter(([key]) => !DROPPED.includes(key))
        .map(([key, inner]) => [key, this.visit(inner, [...path, key])]),
    );
  }

  private list(items: unknown[], path: readonly string[]): unknown[] {
    return items.map((item, index) => {
      const flag = items[index - 1];
      const isValue = typeof flag === "string" && /^-[\w-]+$/.test(flag) && namesCredential(flag);
      return isValue && typeof item === "string" && !item.startsWith("-")
        ? this.hide(item)
        : this.visit(item, path);
    });
  }

  private text(value: string, path: readonly string[]): string {
    const [key = "", parent, grandparent] = path.toReversed();
    const inTrigger = parent === "metadata" && grandparent === "triggers";
    if (inTrigger && TRIGGER_CREDENTIAL.test(key) && !TRIGGER_REFERENCE.test(key)) {
      // Headers are a list of name=value.
      if (/header/i.test(key))
        for (const pair of value.split(",")) this.masker.learn(pair.slice(pair.indexOf("=") + 1));
      return this.hide(value);
    }
    if (namesCredential(key)) return this.hide(value);
    if (inTrigger || key === "args" || key === "command") this.masker.learnWithin(value);
    // Tools other than kubectl keep their own copy of the manifest, or of its values.
    return parent === "annotations" && /\benv\b|\btriggers\b/.test(value) ? LEFT_OUT : value;
  }

  private hide(value: string): string {
    this.masker.learn(value);
    return HIDDEN;
  }
}

/** A copy without literal variables and inline credentials. Its texts are still to be masked. */
export function scrubbed<T extends KubeObject>(object: T, masker: Masker): T {
  // A ConfigMap is read only if an add-on asks for it.
  return new Scrubber(masker, object.kind === "ConfigMap" ? [] : CONTENTS).visit(object, []) as T;
}

/** How controllers' logs and the API's paths name a namespace. */
const NAMESPACE_MENTION = /namespace\\?"?\s?[:=]\s?\\?"?([a-z0-9-]+)|\/namespaces\/([a-z0-9-]+)/gi;

/** A shared add-on's log, without the lines that name a namespace of somebody else's. */
export function withoutOthers(log: string, namespaces: readonly string[]): string {
  const isOurs = (line: string): boolean =>
    [...line.matchAll(NAMESPACE_MENTION)].every(([, a, b]) => namespaces.includes(a ?? b ?? ""));
  return log.split("\n").filter(isOurs).join("\n");
}
