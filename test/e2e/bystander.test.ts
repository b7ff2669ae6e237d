// A few of the generated sequences. `npm run test:helm -- --bystander PLATFORM` runs many more.
import { expect, test } from "vitest";
import { runBystander } from "../rig/helm/bystander";
import { upTo } from "../rig/helm/releases";
import { notHeavy } from "../support/skips";

test.for(["existing", "local"] as const)(
  "on %s, nothing changes that another party made under the stack's names",
  async (platform, { skip }) => {
    if (platform === "local" && notHeavy) skip(notHeavy);
    const { failures, counts } = await runBystander(platform, {
      seed: platform,
      charts: upTo(6),
      upgrades: 1,
    });

    expect(failures.join("\n\n")).toBe("");
    expect(Object.keys(counts)).toEqual(
      expect.arrayContaining([
        ...["created", "recreated", "deleted"].map((deed) => `bystander ${deed} an object`),
        "bystander recreated a namespace",
        "object of theirs checked",
        "refusal",
      ]),
    );
  },
);
