/** How much a stack may hold. Each is far above real use, and makes a runaway file fail at once. */
export const LIMITS = {
  fileBytes: 1024 * 1024,
  /** Pulumi gives a program its config in one variable, and Linux starts nothing with a larger one. */
  configBytes: 128 * 1024,
  nesting: 64,
  aliases: 1000,
  values: 50_000,
  pools: 100,
  nodesInPool: 5000,
  faultsShown: 100,
} as const;
