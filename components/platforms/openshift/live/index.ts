// What other features may use of this folder.
export { isOpenShift } from "./detect";
