// A refresh takes an object for deleted whenever the provider cannot find its kind, and for a cluster
// on this machine, also when it cannot load the API's schema. So we ask the cluster ourselves.
import type { EngineEvent } from "@pulumi/pulumi/automation";
import pMap from "p-map";
import { refOf } from "../../../lib/kube/client";
import { KubeError } from "../../../lib/kube/errors";
import { describeObject, type KubeObject } from "../../../lib/model/kube-object";
import { exportState, importState } from "../backend";
import { EngineError, runEngine, type RunOptions } from "../engine";
import type { Variables } from "../exports";
import type { EngineOptions } from "../interruption";
import type { Stack } from "../stack";
import { resourcesOf, revealed, type StoredResource } from "../state";
import { clientOf, providerOf, UnreachableError } from "./clusters";

const UNREACHABLE = /configured Kubernetes cluster is unreachable(?:: (.*))?/;

function misread(reason: string): UnreachableError {
  return new UnreachableError(
    `Pulumi could not read the cluster, so nothing was compared or changed: ${reason}`,
  );
}

/** Follows one refresh, and tells whether to believe it. */
export class RefreshCheck {
  private reason?: string;

  /** @param resources What state held before it, with the secrets. */
  constructor(private readonly resources: readonly StoredResource[]) {}

  /** Keeps back the provider's complaint, which it repeats for every object. */
  listening(common: RunOptions): RunOptions {
    const onEvent = (event: EngineEvent): void => {
      const complaint = UNREACHABLE.exec(event.diagnosticEvent?.message ?? "");
      if (!complaint || event.diagnosticEvent?.severity === "error") common.onEvent?.(event);
      else this.reason ??= complaint[1];
    };
    return { ...common, onEvent };
  }

  /** Throws unless the provider reached the cluster, and the objects with these URNs are gone. */
  async confirm(missing: readonly string[]): Promise<void> {
    if (this.reason !== undefined) throw misread(this.reason);
    const objects = this.resources.filter(
      ({ urn, type }) => type.startsWith("kubernetes:") && missing.includes(urn),
    );
    await pMap(objects, (stored) => this.confirmGone(stored), { concurrency: 8 });
  }

  private async confirmGone(stored: StoredResource): Promise<void> {
    const object = revealed(stored.outputs) as KubeObject;
    const live = await clientOf(providerOf(stored, this.resources))
      .get(refOf(object))
      .catch((error: unknown) => {
        throw error instanceof KubeError ? misread(error.message) : error;
      });
    if (live && live.metadata.uid === object.metadata.uid)
      throw misread(`it did not find ${describeObject(live)}, which exists.`);
  }
}

/** Refreshes state. When the refresh cannot be believed, state is put back as it was. */
export async function refreshState(
  stack: Stack,
  options: EngineOptions & { variables: Variables; exclude: string[] },
): Promise<void> {
  const before = (await exportState(stack, { showSecrets: true })) ?? {};
  const check = new RefreshCheck(resourcesOf(before));
  const { exclude } = options;
  try {
    await runEngine(
      stack,
      (pulumi, common) => pulumi.refresh({ ...check.listening(common), exclude }),
      options,
    );
    const kept = new Set(resourcesOf(await exportState(stack)).map(({ urn }) => urn));
    await check.confirm(resourcesOf(before).flatMap(({ urn }) => (kept.has(urn) ? [] : urn)));
  } catch (error) {
    if (error instanceof UnreachableError || error instanceof EngineError)
      await importState(stack, before);
    throw error;
  }
}
