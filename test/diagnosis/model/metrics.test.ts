import { expect, it } from "vitest";
import { renderPage } from "../../../diagnosis/model/page";
import { LENSES, object, second, Story } from "../../support/history";

const queue = { metric: { name: "s1-prometheus", selector: { matchLabels: { a: "b" } } } };

function hpa(cpu?: number, average?: string) {
  return object("HorizontalPodAutoscaler", "keda-hpa-model", {
    metadata: { ownerReferences: [{ uid: "ScaledObject/model", controller: true }] },
    spec: {
      scaleTargetRef: { name: "model" },
      metrics: [
        { type: "External", external: { ...queue, target: { averageValue: "5" } } },
        { type: "Resource", resource: { name: "cpu", target: { averageUtilization: 60 } } },
      ],
    },
    status: {
      currentMetrics: [
        { type: "Resource", resource: { name: "cpu", current: { averageUtilization: cpu } } },
        average
          ? { type: "External", external: { ...queue, current: { averageValue: average } } }
          : { type: "" },
      ],
    },
  });
}

const scaledObject = (spec = {}) =>
  object("ScaledObject", "model", {
    spec: { triggers: [{ type: "cpu" }, { type: "prometheus", name: "<b>queue" }], ...spec },
  });

const metricsIn = (story: Story) => story.until(60).clusters[0]!.workloads[0]!.metrics;
const samples = (...pairs: [number, number | null][]) =>
  pairs.map(([at, value]) => ({ at: second(at), value }));

it("follows each metric that an HPA reports, until the HPA goes", () => {
  const story = new Story().at(1, scaledObject(), hpa());
  expect(metricsIn(story)).toBeUndefined();
  story.at(10, hpa(20, "2500m")).at(20, hpa(90, "2500m")).at(30, hpa(90)).gone(40, hpa());
  expect(metricsIn(story)).toMatchObject([
    { name: "<b>queue", target: 5, isPerReplica: true, samples: samples([10, 2.5], [30, null]) },
    { name: "cpu", unit: "%", target: 60, samples: samples([10, 20], [20, 90], [40, null]) },
  ]);
  const page = renderPage(story.until(60), LENSES);
  expect(page).toMatch(/of-metric.*&#60;b&#62;queue.*average · target 60%.*of-workload/);
  expect(page).not.toContain("<b>queue");
});

it("prefers the totals that were asked for to the HPA's averages", () => {
  const story = new Story().at(1, scaledObject(), hpa(undefined, "1"));
  story.history.lifeOf(hpa().metadata.uid)!.metrics!.asked.add("s1-prometheus", second(2), 12);
  expect(metricsIn(story)).toMatchObject([
    { isPerReplica: false, targetIsPerReplica: true, samples: samples([2, 12]) },
  ]);
});

it.each([
  [{}, 15_000],
  [{ pollingInterval: 2 }, 2000],
  [{ pollingInterval: 2, fallback: { failureThreshold: 3, replicas: 1 } }, undefined],
])("with %j asks KEDA for the metric every %s ms", (spec, every) => {
  const { history } = new Story().at(1, scaledObject(spec));
  expect(history.triggerOf(hpa(), "s1-prometheus")!.sampleEveryMs).toBe(every);
});
