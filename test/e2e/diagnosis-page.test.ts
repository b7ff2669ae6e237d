// The page at its worst, in a real browser. run.test.ts opens the page of a real run.
import { LENSES } from "../support/history";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, beforeEach, expect, it } from "vitest";
import { renderPage } from "../../diagnosis/model/page";
import { CHROMIUM, launchChromium, NO_CHROMIUM, openPage } from "../support/browser";
import { node, object, pendingPod, running, Story } from "../support/history";

const MARKUP = `"'></dd></script><img src=x onerror=console.log(1)><b id=made>&amp;`;
const LONG = "a-very-long-name-".repeat(14);

let folder: string;
let file: string;
let browser: Browser | undefined;

function crowdedStory() {
  const story = new Story({ gpu: { max: 1, gpu: { model: "h100" } }, cpu: { max: 40 } });
  story.at(5, node("n1", "gpu"));
  for (let index = 0; index < 80; index++) {
    const name = index === 0 ? MARKUP : LONG + index;
    const pod = pendingPod(
      name,
      1,
      { "nvidia.com/gpu": 2 },
      { tolerations: [{ operator: "Exists" }] },
    );
    story.at(600 + index, object("Deployment", name, { spec: { replicas: 1 } }), pod);
    if (index >= 10) story.at(630 + index, running(pod, "n1"));
    else story.at(900, story.event("cluster-autoscaler", pod, "NotTriggerScaleUp", name));
  }
  return story;
}

beforeAll(async () => {
  folder = await mkdtemp(path.join(os.tmpdir(), "scalebed-page-"));
  file = path.join(folder, "timeline.html");
  const words = {
    occasion: MARKUP,
    files: [MARKUP],
    notCollected: [{ what: MARKUP, why: MARKUP }],
  };
  await writeFile(file, renderPage({ ...crowdedStory().until(1800), ...words }, LENSES));
  if (CHROMIUM) browser = await launchChromium();
});
beforeEach(({ skip }) => skip(!CHROMIUM, NO_CHROMIUM));
afterAll(async () => {
  await browser?.close();
  await rm(folder, { recursive: true, force: true });
});

it("keeps users' text as text, also under the pointer, and zooms and filters", async () => {
  const { page, mishaps } = await openPage(browser!, file, {
    viewport: { width: 1280, height: 1600 },
  });
  expect(await page.locator("#finding-1 .title").textContent()).toContain(MARKUP);
  const mark = page.locator("#lane-1 .mark");
  await mark.hover();
  expect(await page.locator("#tip").textContent()).toContain("1 wanted, 0 ready, 1 pending");
  expect(await page.locator("#tip p").textContent()).toBe(`15:00.0 NotTriggerScaleUp: ${MARKUP}`);

  const { x, y } = (await mark.boundingBox())!;
  await page.mouse.move(x - 20, y);
  await page.mouse.down();
  await page.mouse.move(x + 60, y);
  await page.mouse.up();
  const tick = (await page.locator("#ticks span", { hasText: "15:00" }).boundingBox())!;
  const moved = (await mark.boundingBox())!;
  expect(moved.x).toBeLessThan(x - 50);
  expect(Math.abs(moved.x + moved.width / 2 - tick.x)).toBeLessThan(2);
  await page.click("#reset");
  expect((await mark.boundingBox())!.x).toBe(x);

  await page.click("#events summary");
  await page.fill("#filter", "ONERROR");
  expect(await page.locator("#events tbody tr:visible").count()).toBe(1);
  await page.getByText("4 more findings").click();
  await page.click("#finding-10 .when");
  expect(await page.locator(".lane:target").isVisible()).toBe(true);

  expect(await page.locator("img, #made").count()).toBe(0);
  expect(mishaps).toEqual([]);
});

/** WCAG's contrast of the faintest text on the page against a card. */
const LEAST_CONTRAST = `(() => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((part) => part / 255)
    .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4))
    .reduce((sum, part, index) => sum + part * [0.2126, 0.7152, 0.0722][index], 0.05);
  const card = light(getComputedStyle(document.querySelector(".card")).backgroundColor);
  const texts = [...document.querySelectorAll("h1, .title, dt, dd, .when, .about, .caption, .ending *")];
  const ratios = texts.map((text) => light(getComputedStyle(text).color) / card);
  return { dark: card < 0.2, least: Math.min(...ratios.map((each) => Math.max(each, 1 / each))) };
})()`;

it.each([
  ["light", 1280],
  ["dark", 400],
] as const)("is readable in %s at %d pixels, with 80 long names", async (colorScheme, width) => {
  const { page } = await openPage(browser!, file, {
    colorScheme,
    viewport: { width, height: 800 },
  });
  expect(await page.locator(".of-workload:visible").count()).toBe(6);
  expect(await page.locator(".of-pool:visible").count()).toBe(2);
  await page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))");
  expect(await page.locator(".of-workload:visible").count()).toBe(80);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(width);
  const { dark, least } = await page.evaluate<any>(LEAST_CONTRAST);
  expect(dark).toBe(colorScheme === "dark");
  expect(least).toBeGreaterThan(4.5);
});

it("shows the findings and the timeline where scripts do not run", async () => {
  const { page } = await openPage(browser!, file, { javaScriptEnabled: false });
  expect(await page.locator("#finding-1 dd").first().textContent()).toContain(
    "asks for 2 nvidia.com/gpu",
  );
  expect((await page.locator("#lane-1 path.pending").boundingBox())!.width).toBeGreaterThan(300);
  expect(await page.locator("#ticks span").allTextContents()).toContain("15:00");
});
