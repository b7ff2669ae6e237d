import * as pulumi from "@pulumi/pulumi";
import { withOrigin } from "./host/origin";
import type { StackInstance, Owner } from "./model/marks";

/** The stack that is being deployed. */
export function currentOwner(): Owner {
  return { project: pulumi.getProject(), stack: pulumi.getStack() };
}

/** The same with its origin. Under Pulumi's mocks there is no backend to ask. */
export function currentInstance(): StackInstance {
  const owner = currentOwner();
  return pulumi.runtime.hasEngine() ? withOrigin(owner) : { ...owner, origin: "mocks" };
}
