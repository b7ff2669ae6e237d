// What other features may use of this folder.
export type { AddonChartArgs, AksArgs, AutoscalerArgs, SystemPoolArgs } from "./settings";
