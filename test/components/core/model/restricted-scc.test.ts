import { beforeEach, describe, expect, test } from "vitest";
import { renderChart } from "../../../../components/charts/host/render";
import { fitRestrictedScc } from "../../../../components/core/model/restricted-scc";
import { kedaChartUrl } from "../../../../components/keda/model/versions";
import { KEDA_CHART_DIGESTS } from "../../../../lib/model/versions";
import { chartsMissing } from "../../../material";

const workload = (spec: object): any => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "app", namespace: "ns" },
  spec: { template: { spec } },
});

test("fixed ids are dropped from a copy, and the rest stays", () => {
  const given = workload({
    securityContext: { runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000 },
    initContainers: [{ name: "init", securityContext: { runAsUser: 0 } }],
  });
  expect(fitRestrictedScc([given])).toEqual([
    workload({
      securityContext: { runAsNonRoot: true },
      initContainers: [{ name: "init", securityContext: {} }],
    }),
  ]);
  expect(given.spec.template.spec.securityContext.runAsUser).toBe(1000);
});

test("the pods of a Pod and of a CronJob are found too", () => {
  const job = workload({ securityContext: { runAsUser: 1000 } });
  const pod = { ...job, kind: "Pod", spec: job.spec.template.spec };
  const cronJob = { ...job, kind: "CronJob", spec: { jobTemplate: { spec: job.spec } } };
  expect(JSON.stringify(fitRestrictedScc([pod, cronJob]))).not.toContain("runAsUser");
});

test.each([
  [{ hostNetwork: true }, "hostNetwork"],
  [{ volumes: [{ name: "logs", hostPath: {} }] }, "the hostPath volume logs"],
  [{ containers: [{ ports: [{ hostPort: 443 }] }] }, "the hostPort 443"],
  [{ containers: [{ securityContext: { privileged: true } }] }, "privileged"],
  [
    { containers: [{ securityContext: { capabilities: { add: ["KILL"] } } }] },
    "the capability KILL",
  ],
  [{ securityContext: { seccompProfile: { type: "Unconfined" } } }, "a seccomp profile"],
])("%j is refused", (spec, what) => {
  expect(() => fitRestrictedScc([workload(spec)])).toThrow(`Deployment ns/app asks for ${what}`);
});

describe("KEDA's real chart", () => {
  beforeEach(({ skip }) => skip(chartsMissing !== undefined, chartsMissing));
  const render = (version: string, values = {}) =>
    renderChart(
      {
        chart: kedaChartUrl(version),
        digest: KEDA_CHART_DIGESTS[version],
        releaseName: "keda",
        namespace: "keda",
        values,
      },
      { kubernetesVersion: "1.32" },
    );

  test("fits as it is, and with the user ids that its values suggest", async () => {
    const plain = await render("2.19.0");
    expect(fitRestrictedScc(plain)).toEqual(plain);
    const podSecurityContext = { operator: { runAsUser: 1000, fsGroup: 1000 } };
    const fixed = await render("2.19.0", { podSecurityContext });
    expect(fixed).not.toEqual(plain);
    expect(fitRestrictedScc(fixed)).toEqual(plain);
  });

  test("is refused on the host's network", async () => {
    const objects = await render("2.20.2", { metricsServer: { useHostNetwork: true } });
    expect(() => fitRestrictedScc(objects)).toThrow("metrics-apiserver asks for hostNetwork");
  });
});
