// A folder with what the makers publish, as HOST/PATH, and their images as v2/NAME/…. It is written
// from the makers' own layouts, and on purpose shares nothing with lib/host/tools.
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { copyFile, mkdir, mkdtemp, rename, rm, symlink, writeFile } from "node:fs/promises";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { execa } from "execa";

/** By path in an archive: a file or folder on disk, or a file's text. */
export type Members = Record<string, string | { text: string }>;

const INDEX = "application/vnd.oci.image.index.v1+json";
const MANIFEST = "application/vnd.oci.image.manifest.v1+json";

async function sha256(file: string): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(file), hash);
  return hash.digest("hex");
}

async function place(content: Members[string], file: string, put = copyFile): Promise<void> {
  await mkdir(path.dirname(file), { recursive: true });
  if (typeof content === "string") await put(content, file);
  else await writeFile(file, content.text, { mode: 0o755 });
}

export class Site {
  /** The digest of each file and image, by its address. */
  readonly digests: Record<string, string> = {};

  constructor(readonly folder: string) {}

  fileOf(url: string): string {
    return path.join(this.folder, url.replace("https://", ""));
  }

  private async pack(members: Members, file: string, tarOptions: string[] = []): Promise<void> {
    await mkdir(path.dirname(file), { recursive: true });
    const tree = await mkdtemp(path.join(this.folder, "tree-"));
    for (const [name, content] of Object.entries(members)) {
      await place(content, path.join(tree, name), (from, to) => symlink(from, to));
    }
    const tops = new Set(Object.keys(members).map((name) => name.split("/")[0]));
    const flags = ["-chf", file, "--use-compress-program=gzip -1", ...tarOptions];
    await execa("tar", [...flags, ...tops], { cwd: tree });
    await rm(tree, { recursive: true });
  }

  /** Publishes a file, and returns its line in the output of `sha256sum`. */
  async file(url: string, content: Members[string]): Promise<string> {
    await place(content, this.fileOf(url));
    return this.listed(url);
  }

  async archive(url: string, members: Members, tarOptions?: string[]): Promise<string> {
    await this.pack(members, this.fileOf(url), tarOptions);
    return this.listed(url);
  }

  private async listed(url: string): Promise<string> {
    const hash = await sha256(this.fileOf(url));
    this.digests[url] = `sha256:${hash}`;
    return `${hash}  ${path.basename(url)}\n`;
  }

  /** Publishes an image for each CPU, with layers from the lowest up, and an attestation as BuildKit does. */
  async image(image: string, layersByCpu: Record<string, Members[]>): Promise<void> {
    const [, name, tag] = /^[^/]+\/(.+):(.+)$/.exec(image)!;
    const repository = path.join(this.folder, "v2", name);
    const store = async (kind: string, write: (file: string) => Promise<void>) => {
      const draft = path.join(repository, kind, "draft");
      await write(draft);
      const digest = `sha256:${await sha256(draft)}`;
      await rename(draft, path.join(repository, kind, digest));
      return digest;
    };
    const manifest = (content: object) =>
      store("manifests", (file) =>
        place({ text: JSON.stringify({ schemaVersion: 2, ...content }) }, file),
      );
    const attestation = await manifest({ mediaType: MANIFEST, layers: [] });
    const manifests = [
      { digest: attestation, platform: { os: "unknown", architecture: "unknown" } },
    ];
    for (const [architecture, contents] of Object.entries(layersByCpu)) {
      const layers = [];
      for (const members of contents) {
        layers.push({ digest: await store("blobs", (file) => this.pack(members, file)) });
      }
      const digest = await manifest({ mediaType: MANIFEST, layers });
      manifests.push({ digest, platform: { os: "linux", architecture } });
    }
    const digest = await manifest({ mediaType: INDEX, manifests });
    await copyFile(
      path.join(repository, "manifests", digest),
      path.join(repository, "manifests", tag),
    );
    this.digests[image] = digest;
  }
}
