import { flags } from "../../../../lib/model/flags";

/**
 * On the pods of a node that a fault has silenced. Taking the node's Lease is not enough: kwok 0.8
 * starts its controllers in a random order, and heeds Leases for pods only if that for nodes came first.
 */
export const SILENT_ANNOTATION = "fault.scalebed.dev/silent";

/** kwok's other way, a label selector for nodes, would also hide every node that has no labels. */
export const SPARE_SILENT_PODS = flags({
  "disregard-status-with-annotation-selector": SILENT_ANNOTATION,
});
