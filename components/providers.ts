// Pulumi state names this module as `scalebed/providers`, and names each kind. Neither may change.
import { createRequire } from "node:module";
import type * as pulumi from "@pulumi/pulumi";
import { exitWithEngine } from "./core/resources/engine-watch";
import { dynamicProvider, type Lifecycle } from "./core/resources/lifecycle";

exitWithEngine();

/** The provider of one kind of resource, from the file of that name in this folder. */
export function load(kind: string): pulumi.dynamic.ResourceProvider {
  const { lifecycle } = createRequire(__filename)(`./${kind}`) as { lifecycle: Lifecycle<object> };
  return dynamicProvider(lifecycle);
}
