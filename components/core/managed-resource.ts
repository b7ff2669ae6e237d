import * as pulumi from "@pulumi/pulumi";
import { currentOwner } from "./owner";
import { STATE_FORMAT } from "./resources/lifecycle";
import { providerSource } from "./resources/source";

export type Inputs<T> = { [Key in keyof T]: pulumi.Input<T[Key]> };

export interface ManagedResourceOptions extends pulumi.CustomResourceOptions {
  /** The result holds credentials. */
  secretResult?: boolean;
}

/** `local-cluster` becomes `LocalCluster`. */
function typeName(kind: string): string {
  return kind.replace(/(?:^|-)(\w)/g, (_, letter: string) => letter.toUpperCase());
}

/** A resource whose lifecycle is in `components/providers/<kind>.ts`. */
export class ManagedResource<Spec, Result = object> extends pulumi.CustomResource {
  /** Unknown in a preview that creates or changes the resource. */
  declare readonly result: pulumi.Output<Result>;

  constructor(kind: string, name: string, spec: Inputs<Spec>, options: ManagedResourceOptions) {
    const { secretResult, ...rest } = options;
    super(
      `pulumi-nodejs:dynamic/scalebed:${typeName(kind)}`,
      name,
      {
        __provider: providerSource(kind),
        format: STATE_FORMAT,
        owner: currentOwner(),
        spec,
        result: undefined,
      },
      { ...rest, ...(secretResult && { additionalSecretOutputs: ["result"] }) },
    );
  }
}
