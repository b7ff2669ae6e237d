import { expect, test } from "vitest";
import { NODE_IMAGES } from "../../../components/platforms/kind/model/config";
import { isImageReference, isLoadableImage, withTag } from "../../../lib/model/images";

test("each node image is pinned by digest, and tagged with its minor", () => {
  for (const [minor, image] of Object.entries(NODE_IMAGES)) {
    expect(image).toMatch(new RegExp(`^kindest/node:v${minor}\\.\\d+@sha256:[0-9a-f]{64}$`));
    expect(isImageReference(image)).toBe(true);
  }
});

test.each([
  ["app", "app:latest"],
  ["app:dev", "app:dev"],
  ["localhost:5000/team/app", "localhost:5000/team/app:latest"],
  ["example.com/team/my_app:PR-1.2", "example.com/team/my_app:PR-1.2"],
])("%s is loaded as %s", (given, tagged) => {
  expect(isLoadableImage(given)).toBe(true);
  expect(withTag(given)).toBe(tagged);
});

test.each(["", "--output=x", "App:dev", "app:", "app dev", "app;ls", NODE_IMAGES["1.34"]])(
  "%j cannot be loaded",
  (image) => expect(isLoadableImage(image)).toBe(false),
);
