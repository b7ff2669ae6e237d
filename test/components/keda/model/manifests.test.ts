import { describe, expect, it } from "vitest";
import { unsupportedPair } from "../../../../components/keda/model/versions";
import { kedaProcesses } from "../../../../components/keda/model/host-processes";
import {
  calledServices,
  certificateSecret,
  moduleRelease,
} from "../../../../components/keda/model/manifests";
import { kedaFaults } from "../../../../components/keda/model/settings";
import { withoutDescriptions } from "../../../../lib/model/manifest-edits";
import { profileWith } from "../../../support/mocks";
import { kedaLike } from "../../../support/keda-like";

const release = () =>
  moduleRelease(kedaLike(), { version: "2.19.0", namespace: "autoscaling" }, profileWith());
const find = (objects: any[], kind: string) => objects.find((object) => object.kind === kind);

describe("KEDA's manifests", () => {
  it("follow KEDA to another namespace, except what lives in kube-system", () => {
    const objects = release();
    expect(JSON.stringify(objects)).not.toContain('"namespace":"keda"');
    expect(find(objects, "RoleBinding")).toMatchObject({
      metadata: { namespace: "kube-system" },
      subjects: [{ namespace: "autoscaling" }],
    });
    expect(calledServices(objects).adapter).toEqual({ name: "metrics", namespace: "autoscaling" });
  });

  it("run the pinned image on the system pool", () => {
    expect(find(release(), "Deployment").spec.template.spec).toMatchObject({
      nodeSelector: { "scalebed.dev/pool": "system" },
      tolerations: [{ key: "CriticalAddonsOnly" }],
      containers: [{ image: "example.test:5000/keda:2.19.0", imagePullPolicy: "IfNotPresent" }],
    });
  });

  it("lose the prose of their schemas, but not a property called description", () => {
    const [crd] = withoutDescriptions([find(kedaLike(), "CustomResourceDefinition")]);
    expect(crd.spec).toEqual({ schema: { properties: { description: { type: "string" } } } });
  });

  it("name every host in the certificate that the operator would make", () => {
    expect(certificateSecret(release(), "autoscaling")).toMatchObject({
      name: "kedaorg-certs",
      hosts: expect.arrayContaining([
        "metrics.autoscaling.svc",
        "metrics.autoscaling.svc.cluster.local",
      ]),
    });
  });

  it("run as processes that neither rotate certificates nor listen beyond loopback", () => {
    const programOf = (part: string) => ({ path: `/bin/${part}` });
    const host = { namespace: "autoscaling", certificateFolder: "c", programOf };
    const [operator, ...others] = kedaProcesses(release(), host);
    expect(others).toEqual([]);
    expect(operator).toMatchObject({ name: "keda-operator", mounts: { "/certs": "c" } });
    expect(operator.args).toContain("--enable-cert-rotation=false");
    expect(operator.args.filter((arg) => /bind-address=(?!0$|127.0.0.1:)/.test(arg))).toEqual([]);
  });
});

describe("KEDA's settings", () => {
  it("report an unsupported pair with the span that is supported", () => {
    expect(unsupportedPair("2.17.3", "1.34")).toContain("supports Kubernetes 1.30 to 1.32");
    expect(unsupportedPair("2.19.0", "1.34")).toBeUndefined();
  });

  it("refuse what the source cannot give", () => {
    const paths = (args: object) => kedaFaults(args).map(({ path }) => path.join());
    expect(paths({ source: "module", version: "2.18.1", values: { a: 1 } })).toEqual([
      "version",
      "values",
    ]);
    expect(paths({ source: "chart", version: "2.21.0" })).toEqual(["version"]);
    expect(paths({ source: "chart", version: "2.21.0", digest: "0".repeat(64) })).toEqual([]);
  });
});
