import { readFileSync } from "node:fs";
import path from "node:path";
import { packageRoot } from "../folders";
import { addressOf, type Download } from "./sources";

export interface Pins {
  /** The version of Node that `bin/with-node` downloads. */
  node: string;
  /** Such as `sha256:…`, by URL or image. */
  digests: Record<string, string>;
}

type CondaPins = Record<
  | "go-nocgo"
  | "etcd"
  | "kubernetes-helm"
  | "kubernetes-kind"
  | "actionlint"
  | "prometheus"
  | "nodejs",
  string
> & { kubernetes: Record<string, string> };

function read(file: string): unknown {
  return JSON.parse(readFileSync(path.join(packageRoot(), "tools", file), "utf8"));
}

export const PINS = read("pins.json") as Pins;
export const CONDA_PINS = read("conda.json") as CondaPins;

export function pinOf(download: Download): string | undefined {
  return PINS.digests[addressOf(download)];
}
