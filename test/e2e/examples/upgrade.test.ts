// The upgrade promise: over the state that any release left, today's code replaces and deletes nothing.
import { readdirSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { describe, expect, onTestFinished, test, type TestContext } from "vitest";
import { schemasMissing, startAzure } from "../../rig/azure";
import { startTestCluster } from "../../support/control-plane";
import { Project } from "../../support/project";
import { CREDENTIAL, record, restore, type Site } from "./stored-state";

const STATE = path.join(import.meta.dirname, "state");
const NEW_RELEASE = process.env.RECORD_STATE;

const clusterRoles = { reader: { rules: [{ nonResourceURLs: ["/metrics"], verbs: ["get"] }] } };
const tenants = { e2e: { gpus: { limit: 2 }, clusterRoles } };
const none = { mode: "none" };

/** What a new release records, by stack. Each recording keeps its own stack file. */
const STACKS: Record<string, Record<string, unknown>> = {
  local: {
    cluster: {
      platform: "local",
      pools: { cpu: { max: 3 }, gpu: { max: 2, gpu: { model: "h100", count: 2 } } },
    },
    tenants,
  },
  "shared-pr-12": {
    cluster: { platform: "existing", kubeconfigEnv: "SHARED_KUBECONFIG" },
    keda: none,
    tenants,
  },
  aks: {
    cluster: {
      platform: "aks",
      location: "westeurope",
      pools: { cpu: { max: 3 }, spot: { max: 3, spot: true } },
    },
    keda: none,
    tenants,
  },
};

async function siteFor(stack: string, skip: TestContext["skip"]): Promise<Site> {
  if (stack === "aks" && schemasMissing) skip(schemasMissing);
  const plane = await startTestCluster({ kwok: stack === "aks" });
  onTestFinished(plane.stop);
  const azure = stack === "aks" ? await startAzure(plane) : undefined;
  onTestFinished(() => azure?.stop());
  const project = await Project.create({ ...azure?.env, SHARED_KUBECONFIG: plane.kubeconfigFile });
  onTestFinished(() => project.remove());
  return { project, plane, azure };
}

if (NEW_RELEASE) {
  test.for(Object.keys(STACKS))(`records %s for ${NEW_RELEASE}`, async (stack, { skip }) => {
    const site = await siteFor(stack, skip);
    const base = stack.replace(/-pr-\d+$/, "");
    await site.project.useExample(base);
    await site.project.writeStack(base, STACKS[stack]);
    await site.project.scalebed(["up", stack]);
    const recorded = await record(site, stack, `stacks/Pulumi.${base}.yaml`);
    await mkdir(path.join(STATE, NEW_RELEASE), { recursive: true });
    await writeFile(path.join(STATE, NEW_RELEASE, `${stack}.jsonl`), recorded, { flag: "wx" });
  });
} else {
  describe.for(readdirSync(STATE))("over the state of %s", (release) => {
    const stacks = readdirSync(path.join(STATE, release)).map((file) => path.parse(file).name);

    test.for(stacks)("%s has nothing replaced or deleted", async (stack, { skip }) => {
      const recorded = await readFile(path.join(STATE, release, `${stack}.jsonl`), "utf8");
      expect(recorded).not.toMatch(CREDENTIAL);
      expect(recorded).not.toMatch(/["=:]\/+(tmp|root|home|Users|var|work)\//);
      const site = await siteFor(stack, skip);
      const stored = new Set((await restore(site, stack, recorded)).map(({ urn }) => urn));

      const { stdout } = await site.project.scalebed(["up", stack, "--preview", "--json"]);

      const { changes, steps } = JSON.parse(stdout);
      const isLoss = ({ op, urn }: any) => (op === "create" ? stored.has(urn) : op !== "update");
      expect(steps.filter(isLoss)).toEqual([]);
      // This also counts components and providers. Pulumi leaves out its default providers.
      // A NamespaceClaim was only a check, which inventories now make.
      const uncounted = /::pulumi:providers:[^:]+::default|:NamespaceClaim::/;
      const counted = [...stored].filter((urn) => !uncounted.test(urn));
      expect(changes.same + (changes.update ?? 0)).toBe(counted.length);
    });
  });
}
