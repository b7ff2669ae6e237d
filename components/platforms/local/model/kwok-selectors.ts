// Which nodes kwok plays the kubelet of.
import { flags } from "../../../../lib/model/flags";

export const KWOK_ANNOTATION = { "kwok.x-k8s.io/node": "fake" };

/**
 * Hides a node and its pods from kwok. Taking the node's Lease would not do: kwok 0.8 starts its
 * controllers in a random order, and heeds Leases for pods only if the one for nodes came first.
 */
export const SILENT_LABEL = "scalebed.dev/silent";

export const SELECTOR_FLAGS = flags({
  "manage-nodes-with-annotation-selector": Object.entries(KWOK_ANNOTATION).flat().join("="),
  "manage-nodes-with-label-selector": `!${SILENT_LABEL}`,
});
