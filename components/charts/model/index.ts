// What other features may use of this folder.
export type { ChartArgs, ManifestArgs, Releases, WaitArgs } from "./args";
export { crdRemedy } from "./claims";
export { namespacesOf } from "./namespaces";
export { objectsOf, usersObjectsOf, type PlannedRelease } from "./plan";
export { releaseFaults } from "./rules";
export { chartSource, type ChartRef } from "./source";
