import { describe, expect, it } from "vitest";
import { conflictOf, scaledObjectManifest } from "../../../../components/keda/model/scaled-objects";
import { HPA, type Hpa } from "../../../../lib/model/scalers";

const claim = { name: "web", namespace: "app", target: { name: "web" } };
const hpa = (name: string, target: string, scaler?: string): Hpa => ({
  ...HPA,
  metadata: {
    name,
    ownerReferences: scaler
      ? [{ apiVersion: "", kind: "ScaledObject", name: scaler, uid: "" }]
      : [],
  },
  spec: { scaleTargetRef: { kind: "Deployment", name: target }, maxReplicas: 5 },
});

describe("a ScaledObject among HPAs", () => {
  it.each([
    ["an unnamed one on its target", undefined, hpa("old", "web"), /set adoptHpa: old/],
    ["another one than it names", "new", hpa("old", "web"), /set adoptHpa: old/],
    ["a named one on another target", "old", hpa("old", "api"), /which scales Deployment api/],
    ["another ScaledObject's", "old", hpa("old", "web", "rival"), /the ScaledObject rival/],
  ])("is refused beside %s", (_what, adoptHpa, existing, reason) => {
    expect(conflictOf({ ...claim, adoptHpa }, [existing])).toMatch(reason);
  });

  it("passes beside the one that it names, its own, and those of other workloads", () => {
    expect(
      conflictOf({ ...claim, adoptHpa: "old" }, [hpa("old", "web"), hpa("api", "api")]),
    ).toBeUndefined();
    expect(conflictOf(claim, [hpa("keda-hpa-web", "web", "web")])).toBeUndefined();
  });

  it("keeps the adopted HPA's bounds and behaviour, unless it gives its own", () => {
    const inherited = { minReplicas: 2, maxReplicas: 5, behavior: { scaleDown: {} } };
    expect(
      scaledObjectManifest(claim, { adoptHpa: "old", triggers: [], maxReplicaCount: 9 }, inherited),
    ).toMatchObject({
      metadata: { annotations: { "scaledobject.keda.sh/transfer-hpa-ownership": "true" } },
      spec: {
        minReplicaCount: 2,
        maxReplicaCount: 9,
        advanced: { horizontalPodAutoscalerConfig: { name: "old", behavior: inherited.behavior } },
      },
    });
  });
});
