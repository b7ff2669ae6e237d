const NAME_AND_TAG = /^([a-zA-Z0-9][\w.-]*(:\d+)?\/)?[a-z0-9][a-z0-9._/-]*(:\w[\w.-]{0,127})?$/;

export const LOADABLE_IMAGE_FORM = "an image's name and tag, such as my-app:dev, with no digest";

/** A digest does not survive the copy to a node, so a pod could not find an image by one. */
export function isLoadableImage(image: string): boolean {
  return NAME_AND_TAG.test(image);
}

export function isImageReference(image: string): boolean {
  return isLoadableImage(image.replace(/@sha256:[0-9a-f]{64}$/, ""));
}

/** To an engine, a name with no tag means every tag. To Kubernetes it means `latest`. */
export function withTag(image: string): string {
  return /:[^/]+$/.test(image) ? image : `${image}:latest`;
}
