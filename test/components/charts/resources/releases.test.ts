// A release's revisions and hooks, against a real API server and Job controller, with no engine.
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Charts } from "../../../../components/charts";
import { lifecycle as hooks } from "../../../../components/charts/resources/release-hooks";
import { lifecycle as revisions } from "../../../../components/charts/resources/release-revision";
import { refOf } from "../../../../lib/kube/client";
import { replaceGenerated } from "../../../../components/charts/model/generated";
import { objectsOf } from "../../../../components/charts/model/plan";
import { withMarks } from "../../../../components/core/model/marks";
import { configMap, hook, job, object, writeChart } from "../../../support/charts";
import { startTestCluster, type TestCluster } from "../../../support/control-plane";
import { profileWith } from "../../../support/mocks";

const owner = { project: "scalebed", stack: "test" };

const namespace = "default";

let cluster: TestCluster;
beforeAll(async () => {
  cluster = await startTestCluster();
});
afterAll(() => cluster?.stop());

const live = (manifest: any): Promise<any> => cluster.client.get({ ...refOf(manifest), namespace });

describe("revisions", () => {
  const secret = (name: string, password: string, metadata?: object) =>
    object("v1", "Secret", name, { metadata, stringData: { password } });
  const random = "{{ randAlphaNum 16 }}";
  const lookedUp =
    "{{ with (lookup `v1` `Secret` .Release.Namespace `looked-up`).data }}{{ b64dec .password }}" +
    `{{ else }}${random}{{ end }} on {{ .Values.host }}`;
  let chart: string;

  /** Does what an update does, and gives each Secret's password. */
  async function update(host: string, old?: any) {
    const plan = await Charts.plan(profileWith(), { charts: { a: { chart, values: { host } } } });
    const { history } = plan.releases[0]!;
    const objects = objectsOf(plan.releases[0]!);
    const spec = { ...history, kubeconfig: cluster.kubeconfig, owner, objects: objects.map(refOf) };
    const result = await (old ? revisions.update!(spec, old) : revisions.create(spec));
    const applied = objects.map((each) =>
      replaceGenerated(each, history.generated, (place) => result.values[place]),
    );
    for (const each of applied) await cluster.client.apply(withMarks(each, owner));
    const passwords = Object.fromEntries(
      applied.map((each: any) => [each.metadata.name, each.stringData.password]),
    );
    return { spec, result, passwords, warnings: plan.warnings };
  }

  test("an upgrade renews a password only if Helm would, and a renamed release keeps them all", async () => {
    chart = await writeChart(path.join(cluster.folder, "passwords"), [
      secret("plain", random),
      secret("once", random, hook("pre-install")),
      secret("looked-up", lookedUp),
    ]);
    const first = await update("one");
    expect(first.result.event).toBe("install");
    expect(first.warnings).toContainEqual(expect.stringContaining("call lookup"));
    expect((await update("one", first)).result).toEqual(first.result);

    const second = await update("two", first);
    expect(second.result.event).toBe("upgrade");
    expect(second.passwords.plain).not.toBe(first.passwords.plain);
    expect(second.passwords.once).toBe(first.passwords.once);
    expect(second.passwords["looked-up"]).toBe(`${first.passwords["looked-up"]} on two`);

    const renamed = await update("two");
    expect(renamed.result.event).toBe("upgrade");
    expect(renamed.passwords).toEqual(second.passwords);

    for (const ref of renamed.spec.objects) await cluster.client.delete(ref);
    expect((await update("two", renamed)).result.event).toBe("install");
  });
});

describe("hooks", () => {
  const withPolicy = (policy?: string) => ({
    namespace,
    annotations: {
      ...hook("pre-install").annotations,
      ...(policy && { "helm.sh/hook-delete-policy": policy }),
    },
  });
  /** With no node, a Job succeeds if it needs no pod, and fails by its deadline. */
  function task(name: string, spec: object, policy?: string) {
    const given: any = job(name, withPolicy(policy));
    return { ...given, spec: { template: given.spec.template, ...spec } };
  }
  const specOf = (install: any[], upgrade: any[], rest = {}) => ({
    kubeconfig: cluster.kubeconfig,
    instance: { ...owner, origin: "here" },
    name: "charts:a:pre-hooks",
    goal: "the hooks of chart a",
    timeoutMs: 30_000,
    revision: "1",
    event: "install" as const,
    hooks: { install, upgrade },
    ...rest,
  });
  const uidOf = async (manifest: any) => (await live(manifest))?.metadata.uid;

  test("each runs at its own events, and what stays goes with the release but not with its old name", async () => {
    const [once, always] = ["once", "always"].map((name) => task(name, { completions: 0 }));
    const brief = task("brief", { completions: 0, ttlSecondsAfterFinished: 0 });
    const spent = configMap("spent", { metadata: withPolicy("hook-succeeded") });
    const late = configMap("late", { metadata: withPolicy() });
    const both = (rest = {}) => specOf([spent, once, always, brief], [always, late], rest);

    const spec = both();
    const result = await hooks.create(spec);
    const installed = await Promise.all([once, always].map(uidOf));
    expect((await live(once)).status.completionTime).toBeDefined();
    expect(await Promise.all([spent, late].map(live))).toEqual([undefined, undefined]);
    await expect.poll(() => live(brief), { timeout: 20_000 }).toBeUndefined();

    const upgrade = both({ revision: "2", event: "upgrade" });
    const upgraded = await hooks.update!(upgrade, { spec, result });
    expect(await uidOf(once)).toBe(installed[0]);
    expect([undefined, installed[1]]).not.toContain(await uidOf(always));

    const renamed = { ...upgrade, name: "charts:b:pre-hooks" };
    const adopted = await hooks.create(renamed);
    await hooks.delete!(upgrade, upgraded);
    expect(await Promise.all([once, always, late].map(live))).not.toContain(undefined);
    await hooks.delete!(renamed, adopted);
    expect(await Promise.all([once, always, late].map(live))).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
  });

  test("a failure stops the rest, and the Job stays unless its policy says otherwise", async () => {
    const next = configMap("next", { metadata: withPolicy() });
    for (const policy of [undefined, "hook-failed"]) {
      const failing = task("failing", { activeDeadlineSeconds: 1 }, policy);
      await expect(hooks.create(specOf([failing, next], []))).rejects.toThrow(
        /hooks of chart a: Job default\/failing has failed.*next update runs it again/,
      );
      expect((await live(failing)) === undefined).toBe(policy !== undefined);
    }
    expect(await live(next)).toBeUndefined();
  });

  test("a hook never takes the place of someone else's object", async () => {
    const theirs = await cluster.client.create(configMap("theirs", { metadata: { namespace } }));
    const ours = configMap("theirs", { metadata: withPolicy("hook-succeeded") });
    await expect(hooks.create(specOf([ours], []))).rejects.toThrow("default/theirs already exists");
    expect(await uidOf(ours)).toBe(theirs.metadata.uid);
  });
});
