import { z } from "zod";
import { isServerName } from "../../../lib/model/expected-server";
import { flag, section, text, textThat, variableName } from "../../core/schema";
import { machineSetKeys } from "../openshift/schema";

export const existingSection = section({
  platform: z
    .literal("existing")
    .describe("A cluster that is already there. It is never destroyed."),
  kubeconfig: textThat(
    (value) => value.trim() !== "" && !value.includes("\n"),
    "a path. For a kubeconfig's text, use kubeconfigEnv",
  )
    .optional()
    .describe("The path of a kubeconfig, or several joined as in KUBECONFIG."),
  kubeconfigEnv: variableName
    .optional()
    .describe("A variable that holds the kubeconfig, its base64 or its path."),
  context: text
    .optional()
    .describe("The kubeconfig's context. Default: its only one, never the current one."),
  stack: textThat(
    (value) => /^[\w.-]+(\/[\w.-]+){0,2}$/.test(value),
    "a stack's name, such as local or acme/infra/staging",
  )
    .optional()
    .describe("The Scalebed stack whose cluster to use, in the same backend."),
  expectServer: textThat(isServerName, "a URL or a host, such as https://api.example.com:6443")
    .optional()
    .describe("Refuses a kubeconfig that leads to any other API server."),
  allowPr: flag.default(true).describe("Whether --pr may be used on this cluster."),
  ...machineSetKeys,
});
