import path from "node:path";
import { Project } from "../../test/support/project";
import { ONE_NAMESPACE, oneNamespace } from "../baselines/plain-pulumi";
import { seconds, type Scenario } from "../harness";

/** The example stack `shared`, with its KEDA check, pre-flight, quota and ClusterRole. */
export const scenario: Scenario = {
  async round() {
    const project = await Project.create();
    try {
      await project.useExample("local");
      await project.useExample("shared");
      const { stdout } = await project.scalebed(["up", "local", "--json"]);
      const { kubeconfig } = (JSON.parse(stdout) as { outputs: { kubeconfig: string } }).outputs;
      const baseline = await oneNamespace(path.resolve(project.root, kubeconfig));
      return [
        {
          what: "`up` of a pull request's stack on a standing cluster",
          value: await seconds(() => project.scalebed(["up", "shared", "--pr", "1"])),
          unit: "s",
          baseline: { what: ONE_NAMESPACE, value: baseline },
          limit: 2.5,
        },
      ];
    } finally {
      await project.remove();
    }
  },
};
