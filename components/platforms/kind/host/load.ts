import { ownContainers } from "./containers";
import { describeMissingImage, imageIds, loadImages } from "./images";
import { handlesOf, type KindHandle } from "./record";
import { say } from "../../../../lib/host/say";
import { InputError, refuseFaults, ScalebedError } from "../../../../lib/model/errors";
import { isLoadableImage, LOADABLE_IMAGE_FORM, withTag } from "../model/images";
import { controlPlaneName } from "../model/nodes";

export interface LoadResult {
  stack: string;
  images: string[];
  nodes: string[];
}

function refuseImages(images: readonly string[], describe: (image: string) => string): void {
  refuseFaults(images.map((image) => ({ path: [], message: describe(image) })));
}

async function nodesOf(cluster: KindHandle, stack: string): Promise<string[]> {
  const containers = await ownContainers(cluster);
  if (containers.some(({ name, running }) => running && name === controlPlaneName(cluster.name))) {
    return containers.map(({ name }) => name).sort();
  }
  throw new ScalebedError(`The cluster ${cluster.name} is not running. Run: scalebed up ${stack}`);
}

/** Copies images to every node of every kind cluster of the stack. */
export async function load(stack: string, given: readonly string[]): Promise<LoadResult> {
  refuseImages(
    given.filter((image) => !isLoadableImage(image)),
    (image) => `"${image}" must be ${LOADABLE_IMAGE_FORM}.`,
  );
  const images = [...new Set(given.map(withTag))];
  const clusters = await handlesOf(stack);
  if (clusters.length === 0) {
    throw new InputError(
      `${stack} has no kind cluster on this machine. Bring it up first; on other platforms, push the image to a registry.`,
    );
  }
  const targets = await Promise.all(
    clusters.map(async (cluster) => {
      const nodes = await nodesOf(cluster, stack);
      const ids = await imageIds(cluster.engine, images);
      const missing = images.filter((image) => !(image in ids));
      refuseImages(missing, (image) => describeMissingImage(cluster.engine, image));
      return { cluster, nodes };
    }),
  );
  for (const { cluster, nodes } of targets)
    await loadImages(cluster, { images, nodes }, { force: true });
  if (images.some((image) => image.endsWith(":latest"))) {
    say("Kubernetes pulls a latest tag anew unless the pod sets imagePullPolicy: IfNotPresent.");
  }
  return { stack, images, nodes: targets.flatMap(({ nodes }) => nodes) };
}
