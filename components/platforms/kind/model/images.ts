/** The node images that were published with kind 0.31.0, by Kubernetes minor. */
export const NODE_IMAGES: Readonly<Record<string, string>> = {
  "1.31":
    "kindest/node:v1.31.14@sha256:6f86cf509dbb42767b6e79debc3f2c32e4ee01386f0489b3b2be24b0a55aac2b",
  "1.32":
    "kindest/node:v1.32.11@sha256:5fc52d52a7b9574015299724bd68f183702956aa4a2116ae75a63cb574b35af8",
  "1.33":
    "kindest/node:v1.33.7@sha256:d26ef333bdb2cbe9862a0f7c3803ecc7b4303d8cea8e814b481b09949d353040",
  "1.34":
    "kindest/node:v1.34.3@sha256:08497ee19eace7b4b5348db5c6a1591d7752b164530a36f855cb0f2bdcbadd48",
  "1.35":
    "kindest/node:v1.35.0@sha256:452d707d4862f52530247495d180205e029056831160e22870e37e3f6c1ac31f",
};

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
