import {
  DEFAULT_KUBERNETES_VERSION,
  defaultClusterName,
  featureGatesOf,
  type EmulatedClusterArgs,
} from "../../../pools/model/emulated-cluster";
import type { Owner } from "../../../core/model/marks";
import { clusterFolder } from "../../../../lib/host/folders";
import type { ControlPlaneSpec } from "./control-plane";

/** The control plane of the stack's cluster `name`. */
export function controlPlaneSpecOf(
  owner: Owner,
  name: string,
  args: EmulatedClusterArgs,
): ControlPlaneSpec {
  return {
    folder: clusterFolder(owner.stack, name),
    name: args.name ?? defaultClusterName(owner, name),
    kubernetesVersion: args.kubernetesVersion ?? DEFAULT_KUBERNETES_VERSION,
    featureGates: featureGatesOf(args),
  };
}
