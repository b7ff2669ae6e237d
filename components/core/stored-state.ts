// The stack's state as it was before this update. The engine does not show it to a program.
import * as pulumi from "@pulumi/pulumi";
import { projectRoot } from "../../lib/host/folders";
import { run } from "../../lib/host/run";
import { messageOf } from "../../lib/model/errors";

export interface StoredResource {
  urn: string;
  type: string;
  inputs?: Record<string, unknown>;
  outputs?: Record<string, unknown>;
}

async function exported(): Promise<StoredResource[]> {
  const stack = [pulumi.getOrganization(), pulumi.getProject(), pulumi.getStack()].join("/");
  try {
    const text = await run("pulumi", ["stack", "export", "--stack", stack], { cwd: projectRoot() });
    return (
      (JSON.parse(text) as { deployment?: { resources?: StoredResource[] } }).deployment
        ?.resources ?? []
    );
  } catch (error) {
    // An inline program of the Automation API has no project folder to ask from.
    void pulumi.log.warn(
      `Cannot compare this update with the stack's state, so preview it first. ${messageOf(error)}`,
    );
    return [];
  }
}

let resources: Promise<StoredResource[]> | undefined;

/** Secrets stay encrypted. It starts Pulumi once more, so ask only where an update could lose data. */
export function storedResources(): Promise<StoredResource[]> {
  return pulumi.runtime.hasEngine() ? (resources ??= exported()) : Promise.resolve([]);
}
