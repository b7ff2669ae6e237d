import { withDependents } from "../../../core/resources/host-cluster";
import {
  deadProcesses,
  outdatedProcesses,
  removeControlPlane,
  restartProcesses,
  startControlPlane,
  type ControlPlane,
  type ControlPlaneSpec,
} from "../host/control-plane";
import { claimHeadStart } from "../host/head-start";

export const lifecycle = withDependents<ControlPlaneSpec, ControlPlane>({
  replaceOn: ["folder", "name", "kubernetesVersion", "featureGates"],

  create: async (spec) => startControlPlane(spec, await claimHeadStart(spec)),

  async inspect(spec) {
    const { store, controllers } = await deadProcesses(spec);
    const dead = [...store, ...controllers];
    if (dead.length === 0) {
      const outdated = (await outdatedProcesses(spec)).join(", ");
      return outdated ? { description: `running with earlier settings: ${outdated}` } : undefined;
    }
    // etcd runs without fsync, so its data cannot be trusted after it has died.
    return { description: `not running: ${dead.join(", ")}`, replace: store.length > 0 };
  },

  async update(spec, { result }) {
    await restartProcesses(spec, result);
    return result;
  },

  delete: ({ folder }) => removeControlPlane(folder),
});
