import path from "node:path";
import { InvalidArgumentError, type Command } from "commander";
import { readAtMost } from "../../lib/host/files";
import { packageRoot } from "../../lib/host/folders";
import { InputError } from "../../lib/model/errors";
import { MANIFEST_LIMITS } from "../../lib/model/input-limits";
import { isDnsLabel } from "../../lib/model/names";
import { textOf } from "../../lib/model/text";
import { shellWord } from "../shell";

function namespaceName(given: string): string {
  if (isDnsLabel(given)) return given;
  throw new InvalidArgumentError(
    "A namespace has at most 63 lower-case letters, digits and hyphens, with no hyphen at either end.",
  );
}

async function run({ namespace }: { namespace: string }): Promise<void> {
  if (process.stdin.isTTY) {
    throw new InputError(
      "This reads manifests from standard input. Pipe them in, or give it to Helm as a post-renderer.",
    );
  }
  const { writeDocuments } = await import("../../lib/model/kubernetes-yaml");
  const { parseManifests } = await import("../../lib/model/manifests");
  const { withUniqueRbac } = await import("../../lib/model/rbac/unique");
  const input = await readAtMost(process.stdin, MANIFEST_LIMITS.bytes, "The input");
  const objects = parseManifests(textOf(input), "The input");
  process.stdout.write(writeDocuments(withUniqueRbac(objects, namespace)));
}

export function define(command: Command): void {
  command
    .description("Make the ClusterRoles and bindings on stdin unique to a namespace")
    .requiredOption("-n, --namespace <name>", "the namespace of the release", namespaceName)
    .addHelpText(
      "after",
      `
Examples:
  kubectl kustomize config | scalebed unique-rbac --namespace pr-7 | kubectl apply -f -
  helm install app ./chart -n pr-7 --post-renderer scalebed \\
    --post-renderer-args unique-rbac --post-renderer-args --namespace=pr-7

Helm 4 takes a post-renderer only as a plugin. Install it once:
  helm plugin install ${shellWord(path.join(packageRoot(), "templates", "helm-plugin"))}`,
    )
    .action(run);
}
