import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import http from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { packageRoot } from "../../lib/host/folders";

export interface Registry {
  url: string;
  /** The names that were asked for. */
  asked: Set<string>;
  close(): void;
}

/** An npm registry on loopback that has exactly the packages in this checkout's node_modules. */
export async function serveInstalledPackages(): Promise<Registry> {
  const lock = JSON.parse(readFileSync(path.join(packageRoot(), "package-lock.json"), "utf8"));
  const folders = Object.keys(lock.packages).filter(
    (folder) => folder !== "" && existsSync(path.join(packageRoot(), folder)),
  );
  const manifests = folders.map((folder) =>
    JSON.parse(readFileSync(path.join(packageRoot(), folder, "package.json"), "utf8")),
  );

  const server = http.createServer((request, response) => {
    const wanted = decodeURIComponent(request.url!.slice(1));
    const [, index] = /\/-\/(\d+)\.tgz$/.exec(wanted) ?? [];
    if (index !== undefined) {
      const cwd = path.join(packageRoot(), folders[Number(index)]);
      // npm takes a tar that is not compressed, and drops the first part of each path.
      const tar = spawn("tar", ["-cf", "-", "--exclude=./node_modules", "."], { cwd });
      return void tar.stdout.pipe(response);
    }
    registry.asked.add(wanted);
    const versions = manifests.flatMap((manifest, index) => {
      const dist = { tarball: `${registry.url}${wanted}/-/${index}.tgz` };
      return manifest.name === wanted ? [[manifest.version, { ...manifest, dist }]] : [];
    });
    response.statusCode = versions.length > 0 ? 200 : 404;
    response
      .setHeader("content-type", "application/json")
      .setHeader("cache-control", "max-age=900");
    response.end(JSON.stringify({ name: wanted, versions: Object.fromEntries(versions) }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const registry: Registry = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    asked: new Set(),
    close: () => void server.close().closeAllConnections(),
  };
  return registry;
}
