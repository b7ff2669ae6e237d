import { appendFile, copyFile } from "node:fs/promises";
import path from "node:path";
import { PROBE, probeObjects, probeProcess } from "../../test/support/probe";
import { Project } from "../../test/support/project";
import { seconds, type Scenario } from "../harness";

/** A copy of Node stands in for the controller's binary, since it is as large as one in Go. */
export const scenario: Scenario = {
  async round() {
    const project = await Project.create();
    try {
      const install = (name: string) => copyFile(process.execPath, path.join(project.root, name));
      await install("manager");
      await project.write("probe.mjs", PROBE);
      await project.writeStack("dev", {
        cluster: { platform: "local" },
        manifests: { probe: { namespace: "app", objects: probeObjects("") } },
        processes: { probe: { ...probeProcess("app"), command: ["./manager", "./probe.mjs"] } },
      });
      const up = () => project.scalebed(["up", "dev"]);
      await up();
      const baseline = { what: "`up` with no changes", value: await seconds(up) };

      await install("rebuilt");
      await appendFile(path.join(project.root, "rebuilt"), "another build");
      await project.run("mv", ["rebuilt", "manager"]);
      const what = "From a rebuilt binary to its new process being ready";
      return [{ what, value: await seconds(up), unit: "s", baseline, limit: 1.3 }];
    } finally {
      await project.remove();
    }
  },
};
