// What a stack of `local` needs, packed as each maker packs it.
import path from "node:path";
import { PINS } from "../../../lib/host/tools/pins";
import { KUBERNETES_RELEASES, VERSIONS } from "../../../lib/model/versions";
import type { Members, Site } from "./site";

/** The content to publish for a binary. */
export type BinaryOf = (name: string) => Members[string];

const released = (repository: string, tag: string) =>
  `https://github.com/${repository}/releases/download/${tag}`;

const BASE_LAYER = { "etc/passwd": { text: "nonroot:x:65532:65532::/:\n" } };

export async function publishKeda(site: Site, version: string, cpu: string, binaryOf: BinaryOf) {
  const parts = [
    ["keda", "keda", "keda-operator"],
    ["keda-metrics-apiserver", "keda-adapter", "keda-adapter"],
    ["keda-admission-webhooks", "keda-admission-webhooks", "keda-webhooks"],
  ];
  await Promise.all(
    parts.map(([image, file, name]) =>
      site.image(`ghcr.io/kedacore/${image}:${version}`, {
        s390x: [{ [file]: { text: "for another CPU" } }],
        [cpu]: [BASE_LAYER, { [file]: binaryOf(name) }],
      }),
    ),
  );
}

export function publishPrometheus(site: Site, platform: string, binaryOf: BinaryOf) {
  const top = `prometheus-${VERSIONS.prometheus}.${platform}`;
  const folder = released("prometheus/prometheus", `v${VERSIONS.prometheus}`);
  return site.archive(`${folder}/${top}.tar.gz`, { [`${top}/prometheus`]: binaryOf("prometheus") });
}

/**
 * @param extras More members for the archives of Pulumi and Node.
 */
export async function publishBinaries(
  site: Site,
  platform: string,
  binaryOf: BinaryOf,
  extras: Partial<Record<"pulumi" | "node", Members>> = {},
): Promise<void> {
  const [os, cpu] = platform.split("-");
  const x64 = platform.replace("amd64", "x64");
  const inFolder = (folder: string, ...names: string[]): Members =>
    Object.fromEntries(names.map((name) => [path.join(folder, name), binaryOf(name)]));
  const list = async (url: string, line: Promise<string>) => site.file(url, { text: await line });
  const record = (repository: string, tag: string, files: string[]) => {
    const digestOf = (name: string) => site.digests[`${released(repository, tag)}/${name}`];
    const assets = files.map((name) => ({ name, digest: digestOf(name) }));
    const url = `https://api.github.com/repos/${repository}/releases/tags/${tag}`;
    return site.file(url, { text: JSON.stringify({ assets }) });
  };
  const { pulumi, provider, etcd, envtest, kwok, kind, helm } = VERSIONS;
  const kubernetes = `v${KUBERNETES_RELEASES["1.34"]}`;
  const servers = ["kube-apiserver", "kube-controller-manager", "kube-scheduler"];

  const publishers = {
    pulumi() {
      const folder = released("pulumi/pulumi", `v${pulumi}`);
      const hosts = ["pulumi-language-nodejs", "pulumi-resource-pulumi-nodejs"];
      const members = { ...inFolder("pulumi", "pulumi", ...hosts), ...extras.pulumi };
      const line = site.archive(`${folder}/pulumi-v${pulumi}-${x64}.tar.gz`, members);
      return list(`${folder}/pulumi-${pulumi}-checksums.txt`, line);
    },
    provider() {
      const folder = released("pulumi/pulumi-kubernetes", `v${provider}`);
      const name = "pulumi-resource-kubernetes";
      const url = `${folder}/${name}-v${provider}-${platform}.tar.gz`;
      const line = site.archive(url, inFolder(".", name));
      return list(`${folder}/pulumi-kubernetes_${provider}_checksums.txt`, line);
    },
    async kubernetes() {
      for (const name of os === "linux" ? ["kubectl", ...servers] : ["kubectl"]) {
        const url = `https://dl.k8s.io/release/${kubernetes}/bin/${os}/${cpu}/${name}`;
        const [hash] = (await site.file(url, binaryOf(name))).split(" ");
        await site.file(`${url}.sha256`, { text: hash });
      }
      if (os === "linux") return;
      const tag = `${kubernetes}-kwok.0-${platform}`;
      for (const name of servers) {
        await site.file(`${released("kwok-ci/k8s", tag)}/${name}`, binaryOf(name));
      }
      await record("kwok-ci/k8s", tag, servers);
    },
    etcd() {
      if (os !== "linux") {
        const tag = `envtest-v${envtest.bundle}`;
        const url = `${released("kubernetes-sigs/controller-tools", tag)}/${tag}-${platform}.tar.gz`;
        return site.archive(url, inFolder("controller-tools/envtest", "etcd", "kubectl"));
      }
      const [folder, top] = [released("etcd-io/etcd", `v${etcd}`), `etcd-v${etcd}-${platform}`];
      const members = { ...inFolder(top, "etcd"), [`${top}/README.md`]: { text: "etcd" } };
      return list(`${folder}/SHA256SUMS`, site.archive(`${folder}/${top}.tar.gz`, members));
    },
    kwok() {
      const url = `${released("kubernetes-sigs/kwok", `v${kwok}`)}/kwok-${platform}`;
      return site.file(url, binaryOf("kwok"));
    },
    kind() {
      const url = `${released("kubernetes-sigs/kind", `v${kind}`)}/kind-${platform}`;
      return list(`${url}.sha256sum`, site.file(url, binaryOf("kind")));
    },
    helm() {
      const url = `https://get.helm.sh/helm-v${helm}-${platform}.tar.gz`;
      return list(`${url}.sha256sum`, site.archive(url, inFolder(platform, "helm")));
    },
    node() {
      const [folder, top] = [`https://nodejs.org/dist/v${PINS.node}`, `node-v${PINS.node}-${x64}`];
      const members = { ...inFolder(`${top}/bin`, "node"), ...extras.node };
      return list(`${folder}/SHASUMS256.txt`, site.archive(`${folder}/${top}.tar.gz`, members));
    },
    keda: () => publishKeda(site, "2.19.0", cpu, binaryOf),
  };
  await Promise.all(Object.values(publishers).map((publish) => publish()));
}

/** GitHub's archives of the tags, as far as the folders with the manifests go. */
export async function publishManifests(site: Site, keda: Members[string], kwok: Members[string]) {
  const archive = (
    repository: string,
    version: string,
    folder: string,
    content: Members[string],
  ) => {
    const top = `${path.basename(repository)}-${version}`;
    return site.archive(
      `https://github.com/${repository}/archive/v${version}/${top}.tar.gz`,
      {
        [`${top}/README.md`]: { text: repository },
        [`${top}/${folder}`]: content,
      },
      ["--exclude=.complete", "--exclude=rendered.json"],
    );
  };
  await archive("kedacore/keda", "2.19.0", "config", keda);
  await archive("kubernetes-sigs/kwok", VERSIONS.kwok, "kustomize/stage", kwok);
}
