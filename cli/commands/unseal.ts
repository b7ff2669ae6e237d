import type { Command } from "commander";

async function run(
  file: string,
  flags: { key: string; kubeconfig: string; github?: boolean },
): Promise<void> {
  const { exportToGitHub, shellExports } = await import("../shell");
  const { unseal } = await import("../operations/seal");
  const found = await unseal(file, flags);
  console.log(flags.github ? await exportToGitHub(found) : shellExports(found.variables));
}

export function define(command: Command): void {
  command
    .description("Decrypt what seal printed, and print shell exports")
    .argument("<file>", "what seal printed")
    .requiredOption("--key <file>", "the private key, in PEM")
    .requiredOption("--kubeconfig <file>", "a new file for the tenant's kubeconfig")
    .option("--github", "give them to the later steps of a GitHub Actions job, secrets masked")
    .action(run);
}
