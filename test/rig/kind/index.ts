import { once } from "node:events";
import path from "node:path";
import { createInterface } from "node:readline";
import { execa } from "execa";
import { packageRoot } from "../../../lib/host/folders";
import { ensureProgram, type Program } from "../../../lib/host/tools";
import { KEDA_MODULE_VERSION } from "../../../lib/model/versions";

const script = path.join(packageRoot(), "test", "rig", "kind", "rig");

/** Why kind cannot run on this machine, if it cannot. It starts nothing. */
export async function kindObstacle(): Promise<string | undefined> {
  return (await execa(script, ["obstacle"])).stdout || undefined;
}

/** An engine that runs kind: the machine's own Docker, or else a private one that can pull nothing. */
export class KindRig {
  private constructor(
    /** Whatever uses the engine needs these variables. */
    readonly env: Record<string, string>,
    /** For `cluster.nodeImage`. Undefined where the pinned one can be pulled. */
    readonly nodeImage: string | undefined,
    /** An image with a shell, which the engine has. */
    readonly busybox: string,
    /** The private engine stops when its last user has called this, or has died. */
    readonly release: () => Promise<void>,
  ) {}

  static async acquire(): Promise<KindRig> {
    const holder = execa(script, ["hold"], { stderr: "inherit", detached: true, buffer: false });
    const answer = once(createInterface(holder.stdout), "line");
    const [line] = await Promise.race([answer, holder.then(() => answer)]);
    const { env, nodeImage, busybox } = JSON.parse(line);
    const rig = new KindRig(env, nodeImage, busybox, async () => {
      holder.stdin.end();
      await holder;
    });
    if (!nodeImage) await rig.docker("pull", busybox);
    return rig;
  }

  async docker(...args: string[]): Promise<string> {
    return (await execa("docker", args, { env: this.env })).stdout;
  }

  /**
   * Gets a one-program image into the engine. Where it cannot be pulled, our own build of the
   * program is packed under its name.
   *
   * @param file Where the real image keeps the program, such as `/manager`.
   */
  async provideImage(image: string, program: Program, file: string): Promise<void> {
    if (!this.nodeImage) return void (await this.docker("pull", image));
    const pack = path.join(path.dirname(script), "pack.sh");
    await execa(pack, [image, await ensureProgram(program), file], { env: this.env });
  }

  async provideKedaImages(): Promise<string[]> {
    const parts = [
      ["keda", "keda-operator", "/keda"],
      ["keda-metrics-apiserver", "keda-adapter", "/keda-adapter"],
      ["keda-admission-webhooks", "keda-webhooks", "/keda-admission-webhooks"],
    ] as const;
    return Promise.all(
      parts.map(async ([name, program, file]) => {
        const image = `ghcr.io/kedacore/${name}:${KEDA_MODULE_VERSION}`;
        await this.provideImage(image, program, file);
        return image;
      }),
    );
  }
}
