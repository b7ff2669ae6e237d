// What other features may use of this folder.
export type { Scope } from "./scope";
