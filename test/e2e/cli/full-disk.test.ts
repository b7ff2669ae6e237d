// The home folder is a small tmpfs, which is made smaller or larger between the steps.
import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { straysOf } from "../../rig/recovery/verdicts";
import { Project } from "../../support/project";

test("a full disk is named, with no stack trace, and up works once there is room", async ({
  skip,
}) => {
  const project = await Project.create();
  onTestFinished(() => project.remove());
  await project.writeStack("tight", { cluster: { platform: "local" }, keda: { mode: "none" } });
  await mkdir(project.home);
  const mount = (options: string) =>
    execa("mount", ["-t", "tmpfs", "-o", options, "tmpfs", project.home], { reject: false });
  const { failed, stderr: why } = await mount("size=2m,mode=700");
  skip(failed, `A tmpfs cannot be mounted here: ${why}`);
  onTestFinished(async () => {
    await mount("remount,size=256m");
    await project.scalebed(["down", "tight"], { status: "any" });
    await execa("umount", ["--lazy", project.home]);
  });
  const expectRefusal = async () => {
    const { stderr } = await project.scalebed(["up", "tight"], { status: 1 });
    expect(stderr).toMatch(/The disk.* is full\W+free some space/i);
    expect(stderr).not.toMatch(/^\s+at |\.go:\d+ \+0x|RegisterResource/m);
    expect(straysOf({ project })).toEqual([]);
  };

  const filler = path.join(project.home, "filler");
  await writeFile(filler, Buffer.alloc(2 << 20));
  await expectRefusal();

  // Room for our own files, and not for etcd's.
  await rm(filler);
  await expectRefusal();

  await mount("remount,size=256m");
  const { stderr } = await project.scalebed(["up", "tight"]);
  // The project is outside git, which nothing may complain of either.
  expect(stderr).not.toMatch(/fatal|error|warning/i);
  await project.scalebed(["down", "tight"]);
  expect(await readdir(path.join(project.home, "stacks"))).toEqual([]);
});
