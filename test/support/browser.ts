import { pathToFileURL } from "node:url";
import { chromium, type Browser, type BrowserContextOptions } from "playwright-core";
import which from "which";

export const CHROMIUM = ["chromium", "chromium-browser", "google-chrome"]
  .map((name) => which.sync(name, { nothrow: true }))
  .find((found) => found !== null);

export const NO_CHROMIUM = "There is no Chromium on PATH.";

export function launchChromium(): Promise<Browser> {
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking"];
  return chromium.launch({ executablePath: CHROMIUM, args });
}

/** Opens a file. `mishaps` gathers script errors, refusals by its policy, and any other request. */
export async function openPage(browser: Browser, file: string, options?: BrowserContextOptions) {
  const page = await browser.newPage({ offline: true, ...options });
  const url = pathToFileURL(file).href;
  const mishaps: string[] = [];
  page.on("pageerror", ({ message }) => mishaps.push(message));
  page.on("console", (message) => mishaps.push(message.text()));
  page.on("request", (request) => request.url() === url || mishaps.push(request.url()));
  await page.goto(url);
  return { page, mishaps };
}
