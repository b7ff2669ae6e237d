// The forms in which a chart or a program is likely to print a value.

/** One line of a secret file is masked by itself only when it is this long. */
const SHORTEST_LINE = 16;

/** Longer values, such as keys and whole files, are looked for in one encoding at a time. */
const LONGEST_TWICE_ENCODED = 512;

const hex = (text: string): string => Buffer.from(text).toString("hex");

/** By itself, and at each of the three alignments that it can have inside a longer text. */
function base64Forms(text: string): string[] {
  const bytes = Buffer.from(text);
  const inside = [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString("base64")
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
  const forms = [bytes.toString("base64").replace(/=+$/, ""), ...inside];
  return [...forms, ...forms.map((form) => form.replaceAll("+", "-").replaceAll("/", "_"))];
}

function percentForms(text: string): string[] {
  const component = encodeURIComponent(text.toWellFormed());
  const strict = component.replace(/[!'()*]/g, (sign) => `%${hex(sign).toUpperCase()}`);
  return [component, strict, strict.replaceAll("%20", "+"), encodeURI(text.toWellFormed())];
}

/** Go also escapes what would be markup. */
function jsonForms(text: string): string[] {
  const json = JSON.stringify(text).slice(1, -1);
  return [json, json.replace(/[<>&]/g, (sign) => `\\u00${hex(sign)}`)];
}

const ENTITIES: Record<string, string> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&#34;",
  "'": "&#39;",
};

function encodingsOf(text: string): string[] {
  return [
    text,
    ...base64Forms(text),
    ...percentForms(text),
    ...jsonForms(text),
    hex(text),
    hex(text).toUpperCase(),
    text.replace(/[&<>"']/g, (sign) => ENTITIES[sign] ?? sign),
    // Between single quotes, in YAML and in a shell.
    text.replaceAll("'", "''"),
    text.replaceAll("'", String.raw`'\''`),
  ];
}

/** A server logs only the path and query of a URL, which is where a webhook has its key. */
function urlTail(text: string): string[] {
  const tail = /^\w+:\/\/[^/\s]+(\/\S*)$/.exec(text)?.[1] ?? "";
  return tail.length >= SHORTEST_LINE ? [tail] : [];
}

export function spellingsOf(value: string): Set<string> {
  const whole = value.trim();
  const once = [...new Set([value, whole].flatMap(encodingsOf))];
  // The `base64` command breaks its lines at 76 characters.
  const wrapped =
    Buffer.from(value)
      .toString("base64")
      .match(/.{1,76}/g) ?? [];
  const lines = [...whole.split("\n"), ...wrapped].map((line) => line.trim().replace(/=+$/, ""));
  return new Set([
    ...(whole.length > LONGEST_TWICE_ENCODED ? once : once.flatMap(encodingsOf)),
    ...encodingsOf(Buffer.from(value).toString("base64")),
    whole.toLowerCase(),
    whole.toUpperCase(),
    whole.replace(/\s+/g, " "),
    ...urlTail(whole),
    ...lines.filter((line) => line.length >= SHORTEST_LINE && !line.startsWith("-----")),
  ]);
}
