// What other features may use of this folder.
export {
  blankAzureOutput,
  changesAzureMachines,
  fixedSettingFaults,
  foreignClusterFaults,
  RECREATE,
  type AzureAccount,
  type LiveCluster,
} from "./live-cluster";
export {
  clusterName,
  clusterNameFaults,
  groupId,
  groupNameFaults,
  locationFaults,
  normalLocation,
  ownName,
  roleId,
  sameGroupFaults,
  suffixed,
  type ClusterOrigin,
} from "./names";
export {
  resolveAzurePool,
  resolveAzurePools,
  vmSizeFaults,
  type AzurePool,
  type AzurePoolArgs,
} from "./pools";
export type { Demand } from "./quota";
export { MAX_TAGS, ownerTags, Tag, tagFaults, type Tags } from "./tags";
export { DEFAULT_VM_SIZE, findVmSize, isGpuSeries } from "./vm-sizes";
