import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rm } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { Daemons } from "../../../../../lib/host/daemons";
import {
  removeControlPlane,
  startControlPlane,
  type ControlPlaneSpec,
} from "../../../../../components/platforms/local/host/control-plane";
import {
  claimHeadStart,
  giveHeadStart,
} from "../../../../../components/platforms/local/host/head-start";
import { identify } from "../../../../../lib/host/process-identity";
import { readRecord } from "../../../../../lib/host/files";
import { KubeClient } from "../../../../../lib/kube/client";

let spec: ControlPlaneSpec;

beforeEach(async () => {
  const folder = path.join(await mkdtemp(path.join(os.tmpdir(), "scalebed-early-")), "cluster");
  spec = { folder, name: "early", kubernetesVersion: "1.34", featureGates: {}, kwok: false };
});

afterEach(async () => {
  await removeControlPlane(spec.folder);
  await rm(path.dirname(spec.folder), { recursive: true });
});

async function apiServerPid() {
  return (await readRecord<any>(new Daemons(spec.folder).recordFile("kube-apiserver"))).pid;
}

test("the resource takes over the very processes, once, and they stay", async () => {
  const finish = await giveHeadStart(spec);
  const pid = await apiServerPid();

  const { kubeconfig } = await startControlPlane(spec, await claimHeadStart(spec));
  await finish!();

  expect(await apiServerPid()).toBe(pid);
  expect(await claimHeadStart(spec)).toBeUndefined();
  const ref = { apiVersion: "v1", kind: "Namespace", name: "kube-system" };
  expect(await new KubeClient(kubeconfig).get(ref)).toBeDefined();
});

test("a cluster that nothing claims is removed", async () => {
  const finish = await giveHeadStart(spec);
  const pid = await apiServerPid();
  await finish!();
  expect(identify(pid)).toBeUndefined();
  expect(existsSync(spec.folder)).toBe(false);
});

test("a cluster of another spec, or a dead one, is not given out", async () => {
  await giveHeadStart(spec);
  expect(await claimHeadStart({ ...spec, featureGates: { Other: true } })).toBeUndefined();

  await removeControlPlane(spec.folder);
  const finish = await giveHeadStart(spec);
  await new Daemons(spec.folder).stop("etcd");
  expect(await claimHeadStart(spec)).toBeUndefined();
  await removeControlPlane(spec.folder);
  await finish!();
});

test("a folder that is in use is left alone", async () => {
  await mkdir(spec.folder);
  expect(await giveHeadStart(spec)).toBeUndefined();
  expect(await readdir(spec.folder)).toEqual([]);
});
