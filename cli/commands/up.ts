import type { Command } from "commander";
import type { HandedOver } from "../../components/suites/host";
import { jsonOption, withUpOptions, type UpFlags } from "../command";
import { commandToType } from "../invocation";
import type { Changes } from "../operations/up";
import { printResult, table } from "../output";
import { interruption } from "../signals";

function counts({ changes }: Changes): string {
  const parts = Object.entries(changes).filter(([op]) => op !== "same");
  if (parts.length === 0) return "no changes";
  return `resource changes: ${parts.map(([op, count]) => `${op} ${count}`).join(", ")}`;
}

function summary(result: Changes & HandedOver): string {
  const { platform, kubernetesVersion, keda, pools, tenants, kubeconfig, expiresAt } =
    result.outputs;
  const rows = [
    ["cluster", `${platform}, Kubernetes ${kubernetesVersion}`],
    ["KEDA", keda ? `${keda.version} in ${keda.namespace}` : ""],
    [
      "pools",
      Object.entries(pools)
        .map(([name, { min, max }]) => `${name} (${min}-${max})`)
        .join(", "),
    ],
    ["tenants", Object.keys(tenants).join(", ")],
    ["expires", expiresAt ?? ""],
    ["kubeconfig", kubeconfig],
    ["use it", `eval "$(${commandToType()} env ${result.stack})"`],
  ];
  const lines = table(rows.filter(([, value]) => value).map((row) => ["", ...row]));
  return `${result.stack} is up (${counts(result)}).\n${lines}`;
}

async function run(name: string, flags: UpFlags & { preview?: boolean }): Promise<void> {
  const { openStack } = await import("../operations/stack");
  const { preview, up } = await import("../operations/up");
  const { describeUrn } = await import("../operations/progress");
  const stack = await openStack(name, flags);
  const options = { ...flags, signal: interruption() };
  if (flags.preview) {
    const result = await preview(stack, options);
    const rows = result.steps.map(({ op, urn, fields }) => [
      "",
      op,
      describeUrn(urn),
      fields.join(", "),
    ]);
    printResult(flags, result, () =>
      `Preview of ${stack.name}: ${counts(result)}.\n${table(rows)}`.trim(),
    );
  } else {
    const result = await up(stack, options);
    const { changes, steps, outputs } = result;
    printResult(flags, { stack: stack.name, changes, steps, outputs }, () => summary(result));
  }
}

export function define(command: Command): void {
  withUpOptions(command)
    .description("Create or update a stack, and return when tests can start")
    .argument("<stack>", "the stack whose file is stacks/Pulumi.STACK.yaml")
    .option(
      "--take-over",
      "adopt the objects of a same-named stack whose state is lost or in another backend",
    )
    .option("--preview", "show what would change, and change nothing")
    .addOption(jsonOption())
    .action(run);
}
