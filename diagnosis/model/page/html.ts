/** HTML that is safe to send. Only `html` and `trusted` make it. */
class Markup {
  constructor(readonly source: string) {}
}

export type { Markup };

export type Content = Markup | string | number | false | undefined | readonly Content[];

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (content === undefined || content === false) return "";
  if (typeof content === "object") return content.map(sourceOf).join("");
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/**
 * A template in which every text that is put in stays text, between tags and in quoted attributes.
 * Its own indentation is dropped.
 */
export function html(parts: TemplateStringsArray, ...contents: Content[]): Markup {
  const pieces = parts.map((part, index) => part.replace(/\s+/g, " ") + sourceOf(contents[index]));
  return new Markup(pieces.join(""));
}

/** For our own style and script, which hold nothing of the user's. */
export function trusted(source: string): Markup {
  return new Markup(source);
}
