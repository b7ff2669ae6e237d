import { existsSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { PAGES, textOf } from "../support/docs";

const proseOf = (page: string) => textOf(page).replace(/```.*?```/gs, "");

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(page: string): string[] {
  return [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title!
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

function linksOf(page: string): { file: string; anchor?: string }[] {
  return [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(
    ([, file, anchor]) => ({
      file: file ? path.join(path.dirname(page), file) : page,
      anchor,
    }),
  );
}

test.each(PAGES)("the links of %s lead somewhere", (page) => {
  const broken = linksOf(page).filter(
    ({ file, anchor }) =>
      !existsSync(file) || (anchor !== undefined && !anchorsOf(file).includes(anchor)),
  );
  expect(broken).toEqual([]);
});

test("the README leads to every page", () => {
  const linked = linksOf("README.md").map(({ file }) => file);
  expect(PAGES.filter((page) => page !== "README.md" && !linked.includes(page))).toEqual([]);
});
