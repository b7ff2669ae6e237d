// What a Pulumi that died in the middle of a write leaves in a backend that is a folder, and cannot
// get past by itself. None of it is state.
import { rm } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { listIfPresent, readIfPresent, readRecord } from "../../lib/host/files";
import { fateOf } from "./lock-holders";
import type { Stack } from "./stack";

/** A checkpoint's name: the stack's, then what marks a backup, its attributes or a draft. */
const CHECKPOINT = /^(.+)\.json(?:\.gz|\.zst)?((?:\.bak)?(?:\.attrs|\.[0-9a-f]+\.tmp)?)$/;

function backendFolder({ project }: Stack): string | undefined {
  const folder = /^file:\/\/([^?]*)/.exec(project.backendVariables.PULUMI_BACKEND_URL ?? "")?.[1];
  return folder && path.join(folder.replace(/^~/, os.homedir()), ".pulumi");
}

async function filesIn(folder: string): Promise<string[]> {
  return (await listIfPresent(folder)).map((name) => path.join(folder, name));
}

async function mayBeHeld(lock: string): Promise<boolean> {
  const holder = await readRecord<{ hostname: string; pid: number }>(lock);
  if (!holder) return false;
  return fateOf({ host: holder.hostname, pid: holder.pid }) !== "dead";
}

const remove = (files: readonly string[]): Promise<unknown> =>
  Promise.all(files.map((file) => rm(file, { force: true })));

export async function clearDebris(stack: Stack): Promise<void> {
  const { project, name } = stack;
  const backend = backendFolder(stack);
  if (!backend) return;
  const parts = (file: string): string[] => CHECKPOINT.exec(path.basename(file)) ?? [];
  const checkpoints = (await filesIn(path.join(backend, "stacks", project.name))).filter(
    (file) => parts(file)[1] === name,
  );

  // Attributes are written in place. Pulumi does without them, but reads no file whose own are empty.
  const attributes = checkpoints.filter((file) => file.endsWith(".attrs"));
  for (const file of [...attributes, path.join(backend, "meta.yaml.attrs")]) {
    if ((await readIfPresent(file)) === "") await remove([file]);
  }

  const locks = await filesIn(path.join(backend, "locks", "organization", project.name, name));
  const held = await Promise.all(locks.filter((file) => file.endsWith(".json")).map(mayBeHeld));
  if (held.includes(true)) return;
  // The draft of a lock counts as a lock, with nobody to blame.
  await remove([...checkpoints, ...locks].filter((file) => file.endsWith(".tmp")));
  // Creating or removing a stack locks it too, and `pulumi cancel` works only on one that exists.
  if (!checkpoints.some((file) => parts(file)[2] === "")) await remove(locks);
}
