// Keeps secrets out of text: the values that we know, and whatever has the shape of a credential.
import { isRecord } from "../json";

export const HIDDEN = "[secret]";

/** A shorter value, such as `true` or `5432`, would be found all over innocent text. */
const SHORTEST_SECRET = 6;

/** One line of a secret file is masked by itself only when it is this long. */
const SHORTEST_LINE = 16;

const PASSWORD = "pass(?:word|wd|phrase)|pwd";
const CREDENTIAL = `${PASSWORD}|secret|token|credentials?|authorization|cookie|connection[_-]?string|(?:api|app|access|account|private|secret|license|client|signing)[_-]?key(?:[_-]?(?:id|data))?`;

const CREDENTIAL_NAME = new RegExp(`(?:${CREDENTIAL}|_(?:key|pat|pass))$`, "i");

/** In each, the first group stays and the second is the credential. */
const SHAPES = [
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)((?:(?!-----END)[^]){1,16000})/g,
  /()((?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)/g,
  /()\b((?:hf_|gh[pousr]_|github_pat_|pul-)\w{30,})/g,
  /(\b(?:Bearer|Basic) )((?![a-z]+\b)[\w.~+/=-]{8,})/g,
  /(:\/\/[^\s/:@"']{0,200}:)([^\s/"']{1,500})(?=@)/g,
  /(:\/\/)([^\s/:@"']{20,500})(?=@)/g,
  /([?&](?:sig|signature|key|code|auth)=)([^\s&"'\\]+)/gi,
  new RegExp(`((?:${CREDENTIAL})(?:\\\\?["'])? ?[:=] ?\\\\?["'])([^"'\\\\\\n]+)`, "gi"),
  new RegExp(`((?:${CREDENTIAL})=|(?:${PASSWORD}): )([^\\s&;"'\\\\]+)`, "gi"),
  new RegExp(`(--[\\w-]{0,40}(?:${CREDENTIAL}) )([^\\s"'-][^\\s"']*)`, "gi"),
  // After a colon comes prose as often as a value: "failed to get token: unauthorized".
  new RegExp(`((?:${CREDENTIAL}): )((?=[^\\s"']{0,200}\\d)[^\\s"']{8,})`, "gi"),
];

/** Whether a variable, key or flag of this name holds a credential: `HF_TOKEN`, not `max_tokens`. */
export function namesCredential(name: string): boolean {
  return CREDENTIAL_NAME.test(name);
}

export function credentialsWithin(text: string): string[] {
  return SHAPES.flatMap((shape) => [...text.matchAll(shape)].map(([, , found = ""]) => found));
}

/** The ways in which a program is likely to print the value. */
function spellingsOf(value: string): string[] {
  const whole = value.trim();
  const lines = whole.split("\n").map((line) => line.trim());
  return [
    whole,
    JSON.stringify(whole).slice(1, -1),
    encodeURIComponent(whole.toWellFormed()),
    ...[value, whole].map((text) => Buffer.from(text).toString("base64").replace(/=+$/, "")),
    ...lines.filter((line) => line.length >= SHORTEST_LINE && !line.startsWith("-----")),
  ];
}

/** A number for the four characters from `at`, so that one pass over a log finds every value. */
function startAt(text: string, at: number): number {
  const code = (offset: number): number => (text.charCodeAt(at + offset) & 127) << (offset * 7);
  return code(0) | code(1) | code(2) | code(3);
}

export class Masker {
  private readonly known = new Map<number, Set<string>>();

  learn(value: string): void {
    this.add(value);
    this.learnWithin(value);
  }

  /** Learns only the credentials inside a text, such as a URL's password or a kubeconfig's key. */
  learnWithin(text: string): void {
    for (const credential of credentialsWithin(text)) this.add(credential);
  }

  /** For a value that is also an object's name: it is no secret, and the page needs it. */
  forget(name: string): void {
    this.known.get(startAt(name, 0))?.delete(name);
  }

  mask(text: string): string {
    return SHAPES.reduce((rest, shape) => rest.replace(shape, `$1${HIDDEN}`), this.maskKnown(text));
  }

  /** Masks every text in plain data, but for those under the keys in `except`. */
  maskAll<T>(value: T, except: readonly string[] = []): T {
    const visit = (inner: unknown): unknown => {
      if (typeof inner === "string") return this.mask(inner);
      if (Array.isArray(inner)) return inner.map(visit);
      if (!isRecord(inner)) return inner;
      return Object.fromEntries(
        Object.entries(inner).map(([key, each]) => [
          key,
          except.includes(key) ? each : visit(each),
        ]),
      );
    };
    return visit(value) as T;
  }

  private add(value: string): void {
    if (value.trim().length < SHORTEST_SECRET) return;
    for (const spelling of spellingsOf(value)) {
      const start = startAt(spelling, 0);
      this.known.set(start, (this.known.get(start) ?? new Set<string>()).add(spelling));
    }
  }

  private maskKnown(text: string): string {
    let [masked, done] = ["", 0];
    for (let at = 0; at <= text.length - SHORTEST_SECRET; at++) {
      const candidates = this.known.get(startAt(text, at));
      if (!candidates) continue;
      for (const value of candidates) {
        if (!text.startsWith(value, at)) continue;
        // Values that overlap share one mask.
        if (at >= done) masked += text.slice(done, at) + HIDDEN;
        done = Math.max(done, at + value.length);
      }
    }
    return masked + text.slice(done);
  }
}
