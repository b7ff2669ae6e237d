// The reference: real Helm, helped only where Scalebed's rules deliberately go beyond it.
import path from "node:path";
import { execa } from "execa";
import { ensureProgram } from "../../../lib/host/tools";
import { refOf } from "../../../lib/kube/client";
import type { TestCluster } from "../../support/control-plane";
import type { Snapshot } from "./compare";
import { isAdopted, type Controller } from "./controller";
import { isKept, nameOf, POLICY } from "./history";
import { remove } from "./releases";

export class Helm {
  constructor(
    private readonly cluster: TestCluster,
    private readonly controller: Controller,
  ) {}

  /** Installs the chart over `live`. Gives the names of the objects that Helm refused to change, which were replaced. */
  async upgrade(
    chart: string,
    declared: readonly any[],
    namespace: string,
    live: Snapshot,
  ): Promise<string[]> {
    const { client } = this.cluster;
    // Helm would delete what a controller has adopted, unless the live object tells it not to.
    const spared = [...live].flatMap(([name, object]) =>
      isAdopted(object) && !declared.map(nameOf).includes(name) && !isKept(object) ? object : [],
    );
    const annotate = (value: string | null) =>
      Promise.all(
        spared.map((object) =>
          client.patch(refOf(object), { metadata: { annotations: { [POLICY]: value } } }),
        ),
      );

    await annotate("keep");
    let error = await this.run(chart, namespace);
    const refused = [...live].filter(([, { kind, metadata }]) =>
      error?.includes(`cannot patch "${metadata.name}" with kind ${kind}:`),
    );
    if (refused.length > 0) {
      await Promise.all(refused.map(([, object]) => remove(client, object)));
      error = await this.run(chart, namespace);
    }
    if (error !== undefined) throw new Error(`Helm itself failed in ${namespace}: ${error}`);
    await annotate(null);
    // Helm resets the fields that a controller has taken over.
    const standing = await Promise.all(
      [...live.values()].map((object) => client.get(refOf(object))),
    );
    await this.controller.restore(standing.filter(Boolean));
    return refused.map(([name]) => name);
  }

  /** Gives Helm's error, if there is one. */
  private async run(chart: string, namespace: string): Promise<string | undefined> {
    const { folder, kubeconfigFile } = this.cluster;
    // The API server checks the objects anyway, and reading its schemas is most of Helm's time.
    const flags = [
      `--namespace=${namespace}`,
      `--kubeconfig=${kubeconfigFile}`,
      "--disable-openapi-validation",
    ];
    const { failed, stderr } = await execa(
      await ensureProgram("helm"),
      ["upgrade", "--install", ...flags, "app", chart],
      {
        env: { HOME: path.join(folder, "helm") },
        extendEnv: false,
        reject: false,
      },
    );
    return failed ? stderr : undefined;
  }
}
