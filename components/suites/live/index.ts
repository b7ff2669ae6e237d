// What other features may use of this folder.
export { inferencePoolGroup } from "./inference-pools";
