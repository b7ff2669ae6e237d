// The package as others get it. Shell commands come from the docs and from the generated workflows.
import { readdirSync, readFileSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import YAML from "yaml";
import { isAlive } from "../../lib/host/process-identity";
import { ensureProgram } from "../../lib/host/tools";
import { KubeClient } from "../../lib/kube/client";
import { runWorkflow, type Trigger } from "../rig/github";
import { Adopter, documented } from "../support/adopter";
import { scriptsOfTemplates } from "../support/workflows";

const [TARBALL, GIT] = ["work/from-tarball", "from-git"];
const ON_THE_POOL = /^from-zero-\S+ +1\/1 +Running .* \S*cpu\S* /gm;

let user: Adopter;
let source: string;
const ran = new Set<string>();

const at = (...parts: string[]) => path.join(user.root, ...parts);
const follow = async (folder: string, heading: string, env?: Record<string, string>) =>
  user.sh(folder, (await documented("install.md", heading)).join(""), env);

async function workflow(name: string, project: string, trigger: Trigger) {
  const onScript = (script: string) => {
    // All jobs share one workspace, so only the first one installs.
    const repeats = script.includes("npm ci") && ran.has(script);
    ran.add(script);
    return !repeats;
  };
  // GitHub's runners have kubectl.
  const PATH = [user.env.PATH, path.dirname(await ensureProgram("kubectl"))].join(path.delimiter);
  const runner = {
    workspace: at(project),
    folder: user.root,
    env: { ...user.env, PATH },
    onScript,
  };
  return runWorkflow(`scalebed-${name}.yml`, runner, trigger);
}

function filesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name));
}

beforeAll(async () => {
  user = await Adopter.create();
  source = await user.copySource("1.0.0");
});
afterAll(() => user.remove([TARBALL, GIT, `${GIT}/own-program`]));

describe("from a tarball", () => {
  it("installs into an empty folder, and scales from zero", async () => {
    await user.sh(TARBALL, 'to=$PWD; cd "$SOURCE"; npm pack --pack-destination "$to"', {
      SOURCE: source,
    });
    await follow(TARBALL, "From a tarball");
    await user.sh(TARBALL, "git init -q && git add -A && git commit -qm adopt");
    expect((await follow(TARBALL, "Scale from zero")).match(ON_THE_POOL)).toHaveLength(2);
    expect(await user.sh(TARBALL, "git status --porcelain")).toBe("");
    expect(user.registry.asked).toContain("@pulumi/pulumi");
    expect(user.registry.asked).not.toContain("scalebed");
  });
});

describe("the cloud workflows, with that cluster as the shared one", () => {
  const PASSPHRASE = "the-team's-passphrase";
  let trigger: Trigger;
  let admin: string;
  const namespace = () =>
    new KubeClient(admin).get({ apiVersion: "v1", kind: "Namespace", name: "e2e-pr-12" });

  beforeAll(async () => {
    const [stackFile] = await documented("github-actions.md", "A shared cluster", "yaml");
    const [charts] = await documented("github-actions.md", "A pull request's own charts", "yaml");
    const content = YAML.parse(stackFile);
    Object.assign(
      content.config["scalebed:tenants"].e2e,
      YAML.parse(charts)["scalebed:tenants"].e2e,
    );
    await writeFile(at(TARBALL, "stacks", "Pulumi.shared.yaml"), YAML.stringify(content));
    // The pull request breaks the program and the stack file, and its suite fails after scaling.
    const sha = await user.sh(
      TARBALL,
      `git add -A; git commit -qm shared; git checkout -qb change
       echo broken | tee stacks/program/index.js > stacks/Pulumi.shared.yaml
       echo 'env; kubectl auth can-i list secrets -n kube-system; exit 1' >> stacks/e2e.sh
       mkdir -p charts/app/templates; echo '{ apiVersion: v2, name: app, version: 2.0.0 }' > charts/app/Chart.yaml
       echo '{ apiVersion: v1, kind: ConfigMap, metadata: { name: proposed } }' > charts/app/templates/map.yaml
       git add -A; git commit -qm change; git rev-parse HEAD; git checkout -q -; mkdir ../../backend`,
    );
    admin = await readFile(at(TARBALL, ".scalebed/stacks/local/kubeconfigs/admin"), "utf8");
    trigger = {
      event: { pull_request: { number: 12, head: { sha }, labels: [{ name: "keep-stack" }] } },
      vars: {
        SCALEBED_CLOUD_STACK: "shared",
        SCALEBED_PR_CHARTS: "app=charts/app",
        SCALEBED_NIGHTLY_STACKS: '["shared-pr-12"]',
        PULUMI_BACKEND_URL: `file://${at("backend")}`,
      },
      secrets: { PULUMI_CONFIG_PASSPHRASE: PASSPHRASE, SHARED_KUBECONFIG: admin },
      approved: ["scalebed-approval"],
      apart: true,
    };
  });

  it("provision from the default branch, and give the pull request only its tenant", async () => {
    const { results, jobs, log, artifacts } = await workflow("cloud", TARBALL, trigger);
    const ok = "success";
    expect(results, log).toEqual({ approve: ok, up: ok, seal: ok, test: "failure", down: ok });
    expect(jobs.test.log.match(/^from-zero-\S+ +1\/1 +Running/gm), log).toHaveLength(2);
    expect(jobs.test.log).toMatch(/^KUBECONFIG=[^]*^no$/m);
    expect(jobs.test.log).not.toMatch(/^(PULUMI_(BACKEND|CONFIG|ACCESS)|SHARED_|ARM_|GH_TOKEN)/m);

    expect(readdirSync(artifacts)).toEqual(["diagnostics-1", "public-key-1", "sealed-1"]);
    const [token] = jobs.test.masks;
    expect(token).toMatch(/^eyJ/);
    const published = [log, ...filesIn(artifacts).map((file) => readFileSync(file, "utf8"))];
    const adminKey = /client-key-data"?: *"?([\w+/=]+)/.exec(admin)![1];
    for (const secret of [token, adminKey, PASSPHRASE, "PRIVATE KEY"])
      expect(published.filter((text) => text.includes(secret))).toEqual([]);
    const proposed = {
      apiVersion: "v1",
      kind: "ConfigMap",
      namespace: "e2e-pr-12",
      name: "proposed",
    };
    expect(await new KubeClient(admin).get(proposed)).toBeDefined();
  });

  it("check the stack at night, and write a summary", async () => {
    // The check compares the stack with the default branch, so that gets the chart too.
    await user.sh(TARBALL, "git checkout change -- charts");
    const { results, jobs, log } = await workflow("nightly", TARBALL, trigger);
    expect(results, log).toEqual({ check: "success", sweep: "success" });
    expect(jobs.check.summary).toMatch(/shared-pr-12[^]*drift.*None/);
  });

  it("remove the stack when the pull request closes", async () => {
    const { results, log } = await workflow("close", TARBALL, trigger);
    expect(results, log).toEqual({ down: "success" });
    expect(await namespace()).toBeUndefined();
  });
});

describe("from git", () => {
  it("installs into a package of ES modules, and scales from zero in the workflow", async () => {
    await user.sh("source", "npm pkg set version=1.1.0; git commit -qam 1.1.0");
    await user.sh(GIT, `git init -q; echo '{ "type": "module" }' > package.json`);
    await follow(GIT, "From git", { URL: `git+file://${source}` });
    const { results, log } = await workflow("pr", GIT, { event: { pull_request: { number: 3 } } });
    expect(results, log).toEqual({ test: "success" });
    expect(log).toContain("Bringing up local-pr-3");
    expect(log.match(ON_THE_POOL)).toHaveLength(2);
    expect(readdirSync(at(GIT, ".scalebed", "stacks"))).toEqual([]);
  });

  it("has by now run every script of the action and the workflows", () => {
    expect(scriptsOfTemplates().filter((script) => !ran.has(script))).toEqual([]);
  });

  it("runs the documented program of one's own", async () => {
    const [shown] = await documented("library.md", "The example", "ts");
    await user.sh(GIT, "npm pkg delete type");
    const output = await user.sh(GIT, (await documented("library.md", "The example")).join(""));
    expect(await readFile(at(GIT, "own-program", "index.ts"), "utf8")).toBe(shown);
    expect(output).toMatch(/^2\.19\.0Destroying/m);
  });

  it("has types that hold without skipLibCheck, and names that ES modules import", async () => {
    const program = `
      import { LocalCluster, type Cluster } from "scalebed";
      import { waitForReplicas } from "scalebed/testing";
      export const make = (): Cluster => new LocalCluster("a", { pools: { cpu: { max: 1 } } });
      // @ts-expect-error A pool needs a max.
      export const bad = () => new LocalCluster("b", { pools: { cpu: {} } });
      console.log(typeof LocalCluster, typeof waitForReplicas);`;
    for (const name of ["esm.mts", "cjs.cts"]) await writeFile(at(GIT, name), program);
    const output = await user.sh(
      GIT,
      `node_modules/.bin/tsc --strict --module nodenext --skipDefaultLibCheck esm.mts cjs.cts
       node_modules/scalebed/bin/with-node node esm.mjs`,
    );
    expect(output).toBe("function function");
  });
});

describe("after an upgrade and a move of the package", () => {
  it("takes down the stack that the old one brought up", async () => {
    const records = filesIn(at(TARBALL, ".scalebed/stacks/local/clusters"))
      .filter((file) => /processes\/[^/]+\.json$/.test(file))
      .map((file) => JSON.parse(readFileSync(file, "utf8")))
      .filter((record) => record.pid);
    expect(records.filter(isAlive)).toHaveLength(10);
    await user.sh(".", `mv ${TARBALL}/node_modules old; mv ${GIT}/node_modules work/`);
    expect(await user.sh(TARBALL, "npx --no-install scalebed --version")).toBe("1.1.0");
    expect(await follow(TARBALL, "Take it down")).toBe("local is removed.");
    expect(records.filter(isAlive)).toEqual([]);
  });
});
