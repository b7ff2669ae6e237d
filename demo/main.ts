// `npm start`: brings up the stack `local`, and shows it at work.
import { readFile } from "node:fs/promises";
import { openStack } from "../cli/operations/stack";
import { up } from "../cli/operations/up";
import { table } from "../cli/output";
import { KubeClient } from "../lib/kube/client";
import { ExitStatus, ScalebedError } from "../lib/model/errors";
import { scaleFromZero } from "./scale-from-zero";

const STACK = "local";

async function main(): Promise<void> {
  const { outputs } = await up(await openStack(STACK));
  const pools = Object.entries(outputs.pools);
  const gpuPool = pools.find(([, { gpu }]) => gpu);
  if (!gpuPool || !outputs.keda) {
    throw new ScalebedError(
      `The demonstration needs KEDA and a GPU pool in stacks/Pulumi.${STACK}.yaml.`,
    );
  }
  console.log(
    `\nKubernetes ${outputs.kubernetesVersion} is up, with KEDA ${outputs.keda.version}.`,
  );
  await scaleFromZero(new KubeClient(await readFile(outputs.kubeconfig, "utf8")), ...gpuPool);

  const rows = pools.map(([name, { min, max, gpu }]) => [
    "",
    name,
    `${min} to ${max} nodes`,
    gpu ? `${gpu.count} x ${gpu.model} each (${gpu.resource})` : "",
  ]);
  console.log(`\nPools:\n${table(rows)}`);
  console.log(`\nKubeconfig: ${outputs.kubeconfig}`);
  console.log(`Use it:     eval "$(bin/scalebed env ${STACK})" && kubectl get nodes`);
  console.log(`Remove it:  bin/scalebed down ${STACK}`);
}

main().catch((error: unknown) => {
  const expected = error instanceof ScalebedError;
  console.error(expected ? `error: ${error.message}` : error);
  process.exitCode = expected ? error.exitStatus : ExitStatus.failed;
});
