// What other features may use of this folder.
export { machinePoolFaults, resolveMachinePools, type MachinePoolArgs } from "./machine-pools";
export { MACHINE_API_NAMESPACE, replacesMachineSet } from "./machine-sets";
