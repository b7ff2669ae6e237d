import { expect, test } from "vitest";
import { releaseFaults } from "../../../../components/charts/model/rules";
import { InputError } from "../../../../lib/model/errors";
import { printable } from "../../../../lib/model/urls";
import { parseStack } from "../../../../program/parse";

const faults = (releases: any) => new InputError(releaseFaults(releases)).message;
const stack = (sections: object) => parseStack({ cluster: { platform: "local" }, ...sections });

test("a stack file's unknown dependencies and circles are refused together", () => {
  const sections = {
    charts: { a: { chart: "./a", dependsOn: "b" }, c: { chart: "./c", dependsOn: ["nope"] } },
    manifests: { b: { objects: [], dependsOn: ["a"] } },
  };
  expect(() => stack(sections)).toThrow(/manifests.b.dependsOn: goes in a circle: b -> a -> b/);
  expect(() => stack(sections)).toThrow(
    /charts.c.dependsOn: "nope" is not declared. There are: b, a/,
  );
});

test("a stack file gets the default time-out and one form of waitFor, and a version keeps its v", () => {
  const waitFor = [
    "workloads",
    "Job/seed",
    { kind: "Gateway", name: "main", condition: "Programmed" },
  ];
  const { charts } = stack({
    charts: { a: { chart: "oci://example.com/a", version: "v1.0.0", waitFor } },
  });
  expect(charts!.a).toMatchObject({
    timeout: "10m",
    version: "v1.0.0",
    waitFor: ["workloads", { kind: "Job", name: "seed" }, waitFor[2]],
  });
  expect(() => stack({ charts: { a: { chart: "./a", waitFor: "none" } } })).toThrow(/KIND\/NAME/);
  expect(() => stack({ charts: { a: { chart: "./a", version: "^1" } } })).toThrow(/exact version/);
});

test.each([
  [{ chart: "https://example.com/app" }, /needs a version/],
  [{ chart: "https://example.com", version: "1.0.0" }, /must end in the chart's name/],
  [{ chart: "oci://example.com/app:1.0.0" }, /keys of their own/],
  [{ chart: "ftp://example.com/app.tgz" }, /https:\/\/ or http:\/\/ or oci:\/\//],
  [{ chart: "./a", releaseName: "--help" }, /releaseName/],
  [{ chart: "./a", timeout: "0s" }, /more than 0/],
  [{ chart: "./a", dependsOn: ["a"] }, /a -> a/],
])("refuses the chart %j", (a, message) => {
  expect(faults({ charts: { a } })).toMatch(message);
});

test("refuses empty manifests, and a name used in both sections", () => {
  expect(faults({ charts: { a: { chart: "./a" } }, manifests: { a: {} } })).toMatch(
    /needs a source.*\n.*also the name/,
  );
});

test.each([
  "https://me:secret@example.com:8443/a",
  "https://secret@example.com:8443/a?sig=secret#secret",
  "https://me:se/cr#et@x@example.com:8443/a",
  "https://example.com:8443/a?sig=secret",
  "https://me:secret@example.com:8443/a?by=me@secret",
])("%s is shown without credentials", (url) => {
  expect(printable(url)).toBe("https://example.com:8443/a");
});
