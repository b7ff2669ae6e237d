import { KEDA_PROGRAMS } from "../model/host-processes";
import { KEDA_MODULE_VERSION } from "../model/versions";
import { ensurePrograms } from "../../../lib/host/tools";

/** Installs KEDA's binaries, and returns their version: the built one's if an image cannot be had. */
export async function ensureKeda(version: string): Promise<string> {
  const copies = await ensurePrograms(KEDA_PROGRAMS.map((program) => ({ program, version })));
  return copies.every((copy) => copy?.version === version) ? version : KEDA_MODULE_VERSION;
}
