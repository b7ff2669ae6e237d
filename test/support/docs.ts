import { readdirSync, readFileSync } from "node:fs";

/** The manual's pages, by their paths from the top of the package. */
export const PAGES = [
  "README.md",
  ...readdirSync("docs")
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

export const textOf = (file: string): string => readFileSync(file, "utf8");

/** The fenced blocks of these languages on every page. */
export function codeBlocks(...languages: string[]): { page: string; code: string }[] {
  return PAGES.flatMap((page) =>
    [...textOf(page).matchAll(/^ *```(\w+)\n(.*?)^ *```/gms)]
      .filter(([, language]) => languages.includes(language!))
      .map(([, , code]) => ({ page, code: code! })),
  );
}
