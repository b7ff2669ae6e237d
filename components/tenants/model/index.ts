// What other features may use of this folder.
export type { TenantLayout } from "./objects";
