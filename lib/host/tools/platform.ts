import { InputError, ScalebedError } from "../../model/errors";

export const TOOL_PLATFORMS = [
  "linux-amd64",
  "linux-arm64",
  "darwin-amd64",
  "darwin-arm64",
] as const;

/** An operating system and a CPU, as Go names them. */
export type ToolPlatform = (typeof TOOL_PLATFORMS)[number];

const known = (name: string): ToolPlatform | undefined =>
  TOOL_PLATFORMS.find((platform) => platform === name.replace(/-x64$/, "-amd64"));

export function parsePlatform(name: string): ToolPlatform {
  const platform = known(name);
  if (platform) return platform;
  throw new InputError(
    `There are no binaries for ${JSON.stringify(name)}. Use one of ${TOOL_PLATFORMS.join(", ")}.`,
  );
}

export function hostPlatform(): ToolPlatform {
  const name = `${process.platform}-${process.arch}`;
  const platform = known(name);
  if (platform) return platform;
  throw new ScalebedError(
    `Scalebed runs on Linux and macOS, on amd64 or arm64, and this system is ${name}. On Windows, use WSL 2.`,
  );
}
