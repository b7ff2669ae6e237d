import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { sha256 } from "../../components/charts/host/cache";
import { listen } from "../support/proxies";
import { fetchPinned } from "./fetch";

test("a pinned file is downloaded once, and an altered one is never kept", async () => {
  const folder = await mkdtemp(path.join(os.tmpdir(), "scalebed-material-"));
  let requests = 0;
  const server = await listen(
    http.createServer(({ url }, response) => (requests++, response.end(url))),
  );
  onTestFinished(() => (server.close(), rm(folder, { recursive: true })));
  const pin = (file: string) => ({
    url: `http://127.0.0.1:${server.port}/${file}`,
    sha256: sha256("/good"),
  });

  for (let run = 0; run < 2; run++) await fetchPinned({ "crds/a.yaml": pin("good") }, folder);
  expect([await readFile(path.join(folder, "crds/a.yaml"), "utf8"), requests]).toEqual([
    "/good",
    1,
  ]);
  await expect(fetchPinned({ "b.yaml": pin("bad") }, folder)).rejects.toThrow("pinned digest");
  expect(await readdir(folder)).toEqual(["crds"]);
});
