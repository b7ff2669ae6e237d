// How much of users' files is read. Each limit is far above real use, and makes a runaway file fail at once.
import { InputError } from "./errors";

export const MEBIBYTE = 1024 * 1024;

/** A context with inline certificates takes about 6 KiB and 20 values. */
export const KUBECONFIG_LIMITS = {
  bytes: 4 * MEBIBYTE,
  files: 100,
  nesting: 64,
  values: 50_000,
} as const;

/** For a manifest, a chart's archive, and what a chart renders. Large CRDs take a few MiB. */
export const MANIFEST_LIMITS = { bytes: 64 * MEBIBYTE, nesting: 100 } as const;

export function tooLarge(source: string, bytes: number): InputError {
  return new InputError(`${source} is larger than the limit of ${bytes / MEBIBYTE} MiB.`);
}
