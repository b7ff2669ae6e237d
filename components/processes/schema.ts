import { z } from "zod";
import { dnsLabel, section, text, textThat, variableName } from "../core/schema";

export const processesSection = z.record(
  dnsLabel,
  section({
    deployment: textThat(
      (value) => /^[\w-]+\/[a-z0-9][a-z0-9.-]*$/.test(value),
      "NAMESPACE/NAME, such as my-system/controller-manager",
    ).describe(
      "NAMESPACE/NAME of a Deployment in a chart or manifest. In a tenant, NAMESPACE may be a key.",
    ),
    container: text
      .optional()
      .describe("The container whose settings it gets. Default: the first."),
    command: z
      .array(text)
      .min(1, "must name a program")
      .describe("Replaces the image's entry point."),
    args: z
      .array(text)
      .optional()
      .describe(
        "After the container's own. {port.N} is a loopback port for the container's port N.",
      ),
    env: z.record(variableName, text).optional().describe("Variables, over the container's own."),
  }),
);
