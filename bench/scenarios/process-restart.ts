import { writeFile } from "node:fs/promises";
import path from "node:path";
import { PROBE, probeObjects, probeProcess } from "../../test/support/probe";
import { Project } from "../../test/support/project";
import { seconds, type Scenario } from "../harness";

/** A script that starts the probe, padded to the size of a controller in Go, since `up` reads it all. */
function build(project: Project, version: string): Promise<void> {
  const script = '#!/bin/sh\nexec node ./probe.mjs "$@"\n'.padEnd(100_000_000, version);
  return writeFile(path.join(project.root, "manager"), script, { mode: 0o755 });
}

export const scenario: Scenario = {
  async round() {
    const project = await Project.create();
    try {
      await build(project, "1");
      await project.write("probe.mjs", PROBE);
      await project.writeStack("dev", {
        cluster: { platform: "local" },
        manifests: { probe: { namespace: "app", objects: probeObjects("") } },
        processes: { probe: { ...probeProcess("app"), command: ["./manager"] } },
      });
      const up = () => project.scalebed(["up", "dev"]);
      await up();
      const baseline = { what: "`up` with no changes", value: await seconds(up) };

      await build(project, "2");
      const what = "From a rebuilt binary to its new process being ready";
      return [{ what, value: await seconds(up), unit: "s", baseline, limit: 1.3 }];
    } finally {
      await project.remove();
    }
  },
};
