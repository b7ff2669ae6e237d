// What other features may use of this folder.
export {
  kubeconfigFile,
  readHandOver,
  writeHandOver,
  type HandedOver,
  type HandOverSpec,
} from "./hand-over";
