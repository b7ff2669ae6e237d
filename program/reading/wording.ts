import { distance } from "fastest-levenshtein";
import { isRecord } from "../../lib/model/json";

const LONGEST_SHOWN = 80;

/** Text with what a terminal would hide or obey spelt out. */
export function visible(text: string): string {
  const short = text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}...` : text;
  return short.replace(
    /(?! )[\p{C}\p{Z}]/gu,
    (character) => `\\u${(character.codePointAt(0) ?? 0).toString(16).padStart(4, "0")}`,
  );
}

/** A value for a message. What a block or a list holds is never shown: it may be a credential. */
export function show(value: unknown): string {
  if (typeof value === "string") return `"${visible(value)}"`;
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  if (Array.isArray(value)) return "a list";
  return isRecord(value) ? "a block of keys" : "nothing";
}

const bare = (word: string): string =>
  word
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^a-z0-9]/g, "");
const letters = (word: string): string => word.split("").sort().join("");

function slips(given: string, word: string): number {
  const edits = distance(given, word);
  // Two letters that changed places are one slip, though two edits.
  if (edits === 2 && letters(given) === letters(word)) return 1;
  // `maxNodes` for `max`, or `version` for `kubernetesVersion`.
  const [short, long] = given.length < word.length ? [given, word] : [word, given];
  const isPart = short.length >= 3 && (long.startsWith(short) || long.endsWith(short));
  return isPart ? Math.min(edits, tolerance(word) + 0.5) : edits;
}

const tolerance = (word: string): number => (word.length > 5 ? 2 : 1);

/** The word that was probably meant, if any is near enough. */
export function closestWord(given: string, words: readonly string[]): string | undefined {
  if (given.length > LONGEST_SHOWN) return undefined;
  return words
    .map((word) => ({ word, slips: slips(bare(given), bare(word)) }))
    .filter(({ word, slips }) => slips < tolerance(bare(word)) + 1)
    .sort((a, b) => a.slips - b.slips)[0]?.word;
}

export function didYouMean(word: string | undefined): string {
  return word === undefined ? "" : ` Did you mean "${word}"?`;
}
