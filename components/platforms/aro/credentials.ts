import * as pulumi from "@pulumi/pulumi";
import { refuseFaults, type Fault } from "../../../lib/model/errors";
import { isSecretKey } from "../../core/objects/sdk-internals";
import type { ValueSource } from "../../core/value-source";
import type { AroCredentials } from "./model/settings";
import type { OpenShiftSection } from "./schema";

function valueOf({ fromEnv, fromSecret = "" }: ValueSource): string | undefined {
  if (fromEnv !== undefined) return process.env[fromEnv];
  return isSecretKey(fromSecret) ? pulumi.runtime.getConfig(fromSecret) : undefined;
}

function whyMissing({ fromEnv, fromSecret = "" }: ValueSource): string {
  if (fromEnv !== undefined) return `The variable ${fromEnv} is empty or not set. Export it.`;
  return `${fromSecret} is not a secret of this stack. Run: pulumi config set --secret ${fromSecret}`;
}

/** Reads the values that the section names, and reports all that are missing at once. */
export function readAroCredentials(name: string, section: OpenShiftSection): AroCredentials {
  const faults: Fault[] = [];
  const read = (source: string | ValueSource, ...path: string[]): string => {
    if (typeof source === "string") return source;
    const value = valueOf(source)?.trim() ?? "";
    if (value === "") faults.push({ path: [name, ...path], message: whyMissing(source) });
    return value;
  };
  const { servicePrincipal, resourceProviderObjectId, pullSecret } = section;
  const ofPrincipal = (key: keyof typeof servicePrincipal): string =>
    read(servicePrincipal[key], "servicePrincipal", key);
  const credentials = {
    servicePrincipal: {
      clientId: ofPrincipal("clientId"),
      objectId: ofPrincipal("objectId"),
      clientSecret: ofPrincipal("clientSecret"),
    },
    resourceProviderObjectId: read(resourceProviderObjectId, "resourceProviderObjectId"),
    pullSecret: pullSecret && read(pullSecret, "pullSecret"),
  };
  refuseFaults(faults);
  return credentials;
}
