import { existsSync } from "node:fs";
import path from "node:path";
import { projectRoot } from "../../../lib/host/folders";
import { InputError } from "../../../lib/model/errors";
import { resolveProgram } from "../../processes/host";
import type { KedaPart } from "../model/manifests";

/** The name that KEDA's Makefile gives each binary, and then ours. */
const NAMES: Record<KedaPart, string[]> = {
  operator: ["keda", "keda-operator"],
  adapter: ["keda-adapter"],
  webhooks: ["keda-admission-webhooks", "keda-webhooks"],
};

/** The paths of the three binaries in a folder of the user's. */
export async function findKedaPrograms(given: string): Promise<Record<KedaPart, string>> {
  const folder = path.resolve(projectRoot(), given);
  const find = (part: KedaPart): Promise<string> => {
    const file = NAMES[part].map((name) => path.join(folder, name)).find(existsSync);
    if (file !== undefined) return resolveProgram(file);
    throw new InputError(
      `There is no ${NAMES[part].join(" or ")} in ${folder}. In KEDA's repository, \`make manager adapter webhooks\` builds all three into ./bin.`,
    );
  };
  return {
    operator: await find("operator"),
    adapter: await find("adapter"),
    webhooks: await find("webhooks"),
  };
}
