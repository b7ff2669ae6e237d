import type * as pulumi from "@pulumi/pulumi";
import { ManagedResource } from "./managed-resource";
import type { ExpiryResult, ExpirySpec } from "./resources/expiry";

export interface ExpiryArgs {
  /** How long the stack lives, counted from when this is first set or changed. Default: for ever. Example: `"8h"`. */
  ttl?: string;
}

/**
 * When a sweep may remove the stack. The time is stored once, and `scalebed up --ttl` renews it.
 * Declare it even with no `ttl`, so that an update keeps what `--ttl` stored.
 */
export class Expiry extends ManagedResource<ExpirySpec, ExpiryResult> {
  /** An RFC 3339 time, or undefined when the stack never expires. */
  readonly expiresAt: pulumi.Output<string | undefined>;

  constructor(name: string, { ttl }: ExpiryArgs, options: pulumi.CustomResourceOptions = {}) {
    super("expiry", name, { ttl }, options);
    this.expiresAt = this.result.apply(({ expiresAt }) => expiresAt);
  }
}
