import { InputError } from "../../../lib/model/errors";
import type { StackOutputs } from "../../core/model/outputs";

/** The variables that Kueue's own end-to-end suites read. Workers are numbered in the order of their names. */
export function kueueVariables({ kueue }: Pick<StackOutputs, "kueue">): Record<string, string> {
  if (!kueue)
    throw new InputError("The kueue preset needs Kueue. Add scalebed:kueue to the stack.");
  const { namespace, workers, suiteClusters } = kueue;
  if (Object.keys(workers).length === 0) return { KUEUE_NAMESPACE: namespace };
  if (!suiteClusters) {
    throw new InputError(
      "Kueue's suite joins the clusters itself, but this stack's wiring is full. Set kueue.wiring to none.",
    );
  }
  const named = suiteClusters.map(
    (name, index) =>
      [`${index === 0 ? "MANAGER" : `WORKER${index}`}_KIND_CLUSTER_NAME`, name] as const,
  );
  return { KUEUE_NAMESPACE: namespace, ...Object.fromEntries(named) };
}
