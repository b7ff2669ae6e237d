// What other features may use of this folder.
export type { BackendFactory, NodeBackend, NodeOrder } from "./node-backend";
