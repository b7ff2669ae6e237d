import * as pulumi from "@pulumi/pulumi";
import YAML from "yaml";
import { ScalebedError } from "../../../lib/model/errors";
import type { Cluster } from "../../core/cluster";

function contextOf(kubeconfig: string): string {
  try {
    const { "current-context": context } = YAML.parse(kubeconfig, { logLevel: "error" }) as Record<
      string,
      unknown
    >;
    if (typeof context === "string" && context !== "") return context;
  } catch {
    // The parser's message quotes the text, which holds credentials.
  }
  throw new ScalebedError("Azure gave no usable kubeconfig for the cluster.");
}

/** Azure gives a kubeconfig in base64, and its SDK does not mark it secret. */
export function decodeKubeconfig(
  encoded: pulumi.Output<string | undefined>,
): Pick<Cluster, "kubeconfig" | "context"> {
  const kubeconfig = pulumi.secret(encoded).apply((value = "") => {
    const text = Buffer.from(value, "base64").toString();
    // A provider with an empty kubeconfig would fall back to the user's own cluster.
    contextOf(text);
    return text;
  });
  return { kubeconfig, context: pulumi.unsecret(kubeconfig.apply(contextOf)) };
}
