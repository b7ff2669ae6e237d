// What other features may use of this folder.
export { OPERATOR_KEDA_VERSION } from "./operator";
export type { KedaArgs } from "./settings";
