// `npm start` in a fresh clone with an empty cache, no Go and no conda. A loopback server plays the makers.
import { rm } from "node:fs/promises";
import path from "node:path";
import { bareMachine, pinSite, serveRealBinaries } from "../../test/rig/makers/first-run";
import { Adopter } from "../../test/support/adopter";
import { packageRoot } from "../../lib/host/folders";
import { execa } from "execa";
import { seconds, type Scenario } from "../harness";

/** Both sides install from the user's own registry and npm cache. */
const NPM_SETTINGS = /^npm_config_(registry|noproxy|cache|userconfig)$/;

async function freshClone(user: Adopter, name: string): Promise<string> {
  const folder = path.join(user.root, name);
  await execa("git", ["clone", "-q", packageRoot(), folder]);
  return folder;
}

export const scenario: Scenario = {
  async round() {
    const user = await Adopter.create();
    for (const name of Object.keys(user.env)) if (NPM_SETTINGS.test(name)) delete user.env[name];
    user.env.NODE_EXTRA_CA_CERTS = process.env.NODE_EXTRA_CA_CERTS;
    const { site, makers } = await serveRealBinaries(path.join(user.root, "site"));
    try {
      const env = await bareMachine(user, makers);
      const plain = await freshClone(user, "plain");
      // Without scripts, as `npm start` runs it: ours would do a part of the first run.
      const install = "npm ci --ignore-scripts --no-audit --no-fund";
      const baseline = {
        what: "`npm ci`",
        value: await seconds(() => user.sh("plain", install, env)),
      };
      await rm(plain, { recursive: true });
      await pinSite(await freshClone(user, "clone"), site);
      const value = await seconds(() => user.sh("clone", "npm start", env));
      return [
        { what: "The first `npm start`", value, unit: "s", baseline },
        { what: "The same, beyond `npm ci`", value: value - baseline.value, unit: "s", limit: 60 },
      ];
    } finally {
      makers.close();
      await user.remove(["clone"]);
    }
  },
};
