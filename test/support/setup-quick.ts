import { ensurePrograms } from "../../lib/host/tools";

/** Installs before the first test, so that no test's time-out counts a download. None is compiled. */
export async function setup(): Promise<void> {
  await ensurePrograms(["etcd", "kube-apiserver", "kubectl", "helm", "actionlint"]);
}
