import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { Cluster } from "../../components/core/cluster";
import type { ClusterProfile } from "../../components/core/model/cluster-profile";
import { SYSTEM_PLACEMENT } from "../../components/pools/model/pools";

export interface Declared {
  type: string;
  name: string;
  inputs: any;
}

export interface MockOptions {
  stack?: string;
  preview?: boolean;
  /** What the provider adds to a resource's inputs, such as `{ result }` for a ManagedResource. */
  outputsOf?: (resource: Declared) => Record<string, unknown> | undefined;
  call?: (token: string, inputs: any) => Record<string, unknown>;
}

/** Runs a program against Pulumi's mocks, and returns every resource that it declared. */
export async function declare(
  program: () => unknown,
  { stack = "test", preview = false, outputsOf, call }: MockOptions = {},
): Promise<Declared[]> {
  const declared: Declared[] = [];
  const mocks: pulumi.runtime.Mocks = {
    newResource({ type, name, inputs }) {
      const resource = { type, name, inputs };
      declared.push(resource);
      const uid = inputs.metadata && { metadata: { ...inputs.metadata, uid: `${name}-uid` } };
      return { id: `${name}-id`, state: { ...inputs, ...uid, ...outputsOf?.(resource) } };
    },
    call: ({ token, inputs }) => call?.(token, inputs) ?? {},
  };
  await pulumi.runtime.setMocks(mocks, "scalebed", stack, preview);
  await program();
  await pulumi.runtime.disconnect();
  return declared;
}

/** The declared Kubernetes objects of one kind. */
export function objectsOf(declared: Declared[], kind: string): any[] {
  return declared
    .filter(({ type }) => type.startsWith("kubernetes:") && type.endsWith(`:${kind}`))
    .map(({ inputs }) => inputs);
}

export function profileWith(changes: Partial<ClusterProfile> = {}): ClusterProfile {
  return {
    platform: "test",
    kubernetesVersion: "1.34",
    capabilities: { hpaScaleToZero: true, podsExecute: true, realGpus: false },
    pools: [],
    addonPlacement: SYSTEM_PLACEMENT,
    ...changes,
  };
}

/** A cluster for a mocked program. Call it inside `declare`. */
export function mockCluster(profile = profileWith(), kubeconfig = "mock kubeconfig"): Cluster {
  return {
    profile,
    kubeconfig: pulumi.secret(kubeconfig),
    context: pulumi.output("mock"),
    provider: new k8s.Provider("cluster", { kubeconfig }),
    ready: [],
  };
}
