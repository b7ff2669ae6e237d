// A few of the generated sequences. `npm run test:helm` runs many more.
import { expect, test } from "vitest";
import { EDITS } from "../rig/helm/history";
import { compareWithHelm } from "../rig/helm/oracle";
import { upTo } from "../rig/helm/releases";

test("generated charts end up as they do under Helm, after each edit and on removal", async () => {
  const { failures, counts } = await compareWithHelm({ seed: "59", charts: upTo(8), upgrades: 3 });

  expect(failures.join("\n\n")).toBe("");
  // After a change to the generator, another seed may be needed to reach all of these.
  expect(Object.keys(counts)).toEqual(
    expect.arrayContaining([
      ...EDITS.map((edit) => `edit: ${edit}`),
      ...["scale", "inject", "adopt", "release", "supplant"].map((verb) => `controller: ${verb}`),
      "object replaced",
      "refused without --allow-replace",
    ]),
  );
});
