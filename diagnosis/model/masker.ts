// Keeps secrets out of text: the values that we know, and whatever has the shape of a credential.
import { isRecord } from "../../lib/model/json";
import { literalPattern } from "../../lib/model/text";
import { spellingsOf } from "./spellings";

export const HIDDEN = "[secret]";

/** A shorter value, such as `true` or `5432`, would be found all over innocent text. */
const SHORTEST_SECRET = 6;

/** A declared secret that is shorter than that is masked where it stands as a word, down to this length. */
const SHORTEST_WORD = 3;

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

/** A number for the four characters from `at`, so that one pass over a log finds every value. */
function startAt(text: string, at: number): number {
  const code = (offset: number): number => (text.charCodeAt(at + offset) & 127) << (offset * 7);
  return code(0) | code(1) | code(2) | code(3);
}

function asWord(text: string): RegExp {
  return new RegExp(`(?<![A-Za-z0-9])${literalPattern(text)}(?![A-Za-z0-9])`, "g");
}

export class Masker {
  private readonly known = new Map<number, Set<string>>();
  /** A watch shows the same value again with every change of its object. */
  private readonly learnt = new Set<string>();
  private readonly declared = new Set<string>();
  private readonly declaredWords: RegExp[] = [];

  /** For a value that the user has called a secret. It is masked even where it is an object's name. */
  declare(value: string): void {
    if (value.trim().length < SHORTEST_WORD) return;
    const parts = credentialsWithin(value).filter((part) => part.length >= SHORTEST_SECRET);
    for (const spelling of [value, ...parts].flatMap((each) => [...spellingsOf(each)])) {
      if (spelling.length < SHORTEST_WORD || this.declared.has(spelling)) continue;
      this.declared.add(spelling);
      if (spelling.length >= SHORTEST_SECRET) this.index(spelling);
      else this.declaredWords.push(asWord(spelling));
    }
  }

  /** For a value that may well be a secret. */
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
    if (!this.declared.has(name)) this.known.get(startAt(name, 0))?.delete(name);
  }

  mask(text: string): string {
    return SHAPES.reduce((rest, shape) => rest.replace(shape, `$1${HIDDEN}`), this.maskKnown(text));
  }

  /** Masks the declared secrets alone: for names, and for our own messages, where a guess would garble. */
  maskDeclared(text: string): string {
    return this.declared.size === 0 ? text : this.maskKnown(text, this.declared);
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

  /** `maskAll` for a cluster's objects, where a chart may also have made a key or a number of a secret. */
  maskObjects<T>(value: T, except: readonly string[]): T {
    const visit = (inner: unknown): unknown => {
      if (typeof inner === "string") return this.maskDeclared(inner);
      if (typeof inner === "number") return this.declared.has(String(inner)) ? HIDDEN : inner;
      if (Array.isArray(inner)) return inner.map(visit);
      if (!isRecord(inner)) return inner;
      return Object.fromEntries(
        Object.entries(inner).map(([key, each]) => [this.maskDeclared(key), visit(each)]),
      );
    };
    return visit(this.maskAll(value, except)) as T;
  }

  private add(value: string): void {
    if (value.trim().length < SHORTEST_SECRET || this.learnt.has(value)) return;
    this.learnt.add(value);
    for (const spelling of spellingsOf(value)) {
      if (spelling.length >= SHORTEST_SECRET) this.index(spelling);
    }
  }

  private index(spelling: string): void {
    const start = startAt(spelling, 0);
    this.known.set(start, (this.known.get(start) ?? new Set<string>()).add(spelling));
  }

  private maskKnown(text: string, only?: ReadonlySet<string>): string {
    let [masked, done] = ["", 0];
    for (let at = 0; at <= text.length - SHORTEST_SECRET; at++) {
      const candidates = this.known.get(startAt(text, at));
      if (!candidates) continue;
      for (const value of candidates) {
        if (!text.startsWith(value, at) || only?.has(value) === false) continue;
        // Values that overlap share one mask.
        if (at >= done) masked += text.slice(done, at) + HIDDEN;
        done = Math.max(done, at + value.length);
      }
    }
    return this.declaredWords.reduce(
      (rest, word) => rest.replace(word, HIDDEN),
      masked + text.slice(done),
    );
  }
}
