// What other features may use of this folder.
export type { AroArgs, AroCredentials } from "./settings";
