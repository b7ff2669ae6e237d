// Reads from the cluster all that a kubelet would need to start a Deployment's pod.
import type { KubeClient, ObjectRef } from "../../../lib/kube/client";
import { ScalebedError } from "../../../lib/model/errors";
import { mapValues } from "../../../lib/model/json";
import type { KubeObject, Manifest } from "../../../lib/model/kube-object";
import { POD } from "../../../lib/model/pod";
import { DEPLOYMENT } from "../../../lib/model/workloads";
import type { HostProcess, ObjectName } from "../model/host-process";
import { podSources, type Data, type PodSetting, type SourceKind } from "../model/pod-inputs";
import { containerOf, templateOf } from "../model/pod-template";

const TEN_YEARS_IN_SECONDS = 315_360_000;
const ACCOUNT = { apiVersion: "v1", kind: "ServiceAccount" };

/** All of a pod's setting that a restart would change, and nothing that differs from start to start. */
export interface PodDefinition extends Pick<PodSetting, "template" | "container" | "sources"> {
  /** A token dies with its account, so one that was made anew needs a restart. */
  accountUid?: string;
}

async function readData(
  client: KubeClient,
  kind: SourceKind,
  name: ObjectName,
): Promise<Data | undefined> {
  const live = await client.get<KubeObject & { data?: Data; binaryData?: Data }>({
    apiVersion: "v1",
    kind,
    ...name,
  });
  if (!live || kind === "Secret") return live && { ...live.data };
  return {
    ...mapValues(live.data ?? {}, (text) => Buffer.from(text).toString("base64")),
    ...live.binaryData,
  };
}

function accountOf({ template }: Pick<PodDefinition, "template">, namespace: string): ObjectRef {
  return { ...ACCOUNT, namespace, name: template.spec.serviceAccountName ?? "default" };
}

export async function readPod(client: KubeClient, process: HostProcess): Promise<PodDefinition> {
  const { namespace, name } = process.deployment;
  const deployment = await client.get<Manifest>({ ...DEPLOYMENT, namespace, name });
  const template = deployment && templateOf(deployment);
  const container = template && containerOf(template, process.container);
  if (!container)
    throw new ScalebedError(
      `Its Deployment ${namespace}/${name}, or the container in it, is gone.`,
    );
  const [account, ...found] = await Promise.all([
    client.get(accountOf({ template }, namespace)),
    ...podSources(template, container, Object.keys(process.mounts ?? {})).map(async (source) => {
      const data = await readData(client, source.kind, { namespace, name: source.name });
      return data ? [[`${source.kind}/${source.name}`, data] as const] : [];
    }),
  ]);
  return {
    template,
    container,
    sources: Object.fromEntries(found.flat()),
    accountUid: account?.metadata.uid,
  };
}

/** A token of the pod's service account, and the name of one of the pods, if there is one yet. */
export async function readAccount(
  client: KubeClient,
  pod: PodDefinition,
  { namespace, name }: ObjectName,
): Promise<Pick<PodSetting, "identity" | "account">> {
  const labels = Object.entries(pod.template.metadata?.labels ?? {});
  const labelSelector = labels.map(([key, value]) => `${key}=${value}`).join(",");
  const url = `${await client.pathOf(accountOf(pod, namespace))}/token`;
  const body = { spec: { expirationSeconds: TEN_YEARS_IN_SECONDS } };
  const [{ status }, pods] = await Promise.all([
    client.connection.json<{ status: { token: string } }>("POST", url, { body }),
    client.list({ ...POD, namespace, labelSelector }),
  ]);
  const { metadata } = pods.find((each) => !each.metadata.deletionTimestamp) ?? {};
  return {
    identity: { namespace, name: metadata?.name ?? name, uid: metadata?.uid ?? "" },
    account: { token: status.token, authority: client.connection.authority?.toString() ?? "" },
  };
}
