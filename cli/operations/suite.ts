import { readFile } from "node:fs/promises";
import {
  DEFAULT_POOL_DETECTION,
  llmdNamespaces,
  ownVariables,
  presetVariables,
  type SuiteFacts,
} from "../../components/suites/model";
import { say } from "../../lib/host/say";
import { milliseconds } from "../../lib/model/duration";

export interface SuiteOptions {
  /** Use that tenant's kubeconfig and namespaces. */
  tenant?: string;
  /** Keep looking for an InferencePool, whatever the stack file says. */
  waitForPool?: boolean;
}

/** Pools come from the suite's installer, after `up`, so only the live cluster knows their group. */
async function poolGroup(facts: SuiteFacts, waitForPool = false): Promise<Record<string, string>> {
  const { KubeClient } = await import("../../lib/kube/client");
  const { inferencePoolGroup } = await import("../../components/suites/live");
  const { wait, retries, interval } = facts.suite.inferencePool ?? DEFAULT_POOL_DETECTION;
  const tries = wait || waitForPool ? retries : 1;
  const client = new KubeClient(await readFile(facts.outputs.kubeconfig, "utf8"));
  const group = await inferencePoolGroup(client, llmdNamespaces(facts).llmd, {
    tries,
    intervalMs: milliseconds(interval),
  });
  if (group) return { POOL_GROUP: group };
  if (tries > 1)
    say(
      `warning: no InferencePool appeared in ${tries} tries, ${interval} apart. POOL_GROUP is not set.`,
    );
  return {};
}

/** The variables of the stack's preset, and over them its own. */
export async function suiteVariables(
  facts: SuiteFacts,
  waitForPool?: boolean,
): Promise<Record<string, string>> {
  const own = ownVariables(facts);
  const detects = facts.suite.preset === "llm-d" && !("POOL_GROUP" in own);
  return {
    ...presetVariables(facts),
    ...(detects && (await poolGroup(facts, waitForPool))),
    ...own,
  };
}
