// What other features may use of this folder.
export { queueRules } from "./tenant-access";
