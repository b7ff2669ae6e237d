// Kubeconfigs as users have them: many contexts, spread over files that refer to other files.
import YAML from "yaml";
import { z } from "zod";
import { boundedTokens } from "../bounded-yaml";
import { InputError } from "../errors";
import { KUBECONFIG_LIMITS } from "../input-limits";

const optionalText = z.string().nullish();

/** kubectl reads YAML 1.1, where `yes` and `off` are booleans too. */
const flag = z.union([z.boolean(), z.stringbool()]).nullish();

/** Other keys are dropped: tools keep timestamps in `extensions`, which would read as changes. */
const cluster = z.object({
  server: optionalText,
  "certificate-authority": optionalText,
  "certificate-authority-data": optionalText,
  "insecure-skip-tls-verify": flag,
  "tls-server-name": optionalText,
  "proxy-url": optionalText,
  "disable-compression": flag,
  extensions: z.array(z.looseObject({ name: optionalText })).nullish(),
});

const user = z.looseObject({
  "client-certificate": optionalText,
  "client-key": optionalText,
  tokenFile: optionalText,
  exec: z.looseObject({ command: optionalText }).nullish(),
});

/** An unquoted name such as `2024` is a number to YAML. */
const name = z.union([z.string(), z.number().transform(String)]);

const context = z.object({ cluster: name.nullish(), user: name.nullish() });

const kubeconfig = z.object({
  "current-context": name.nullish().catch(undefined),
  clusters: z.array(z.object({ name, cluster: cluster.nullish() })).nullish(),
  users: z.array(z.object({ name, user: user.nullish() })).nullish(),
  contexts: z.array(z.object({ name, context: context.nullish() })).nullish(),
});

export type ClusterEntry = z.output<typeof cluster>;
export type UserEntry = z.output<typeof user>;

export interface KubeconfigFile extends z.output<typeof kubeconfig> {
  /** Where its relative paths start. */
  folder: string;
}

/** No message quotes the text, which holds credentials. */
function parseYaml(text: string, source: string): unknown {
  const composer = new YAML.Composer({ uniqueKeys: false, merge: true, logLevel: "silent" });
  const { nesting, values } = KUBECONFIG_LIMITS;
  const excess = {
    nesting: `nests deeper than ${nesting} levels`,
    values: `has more than ${values} values`,
  };
  const tokens = boundedTokens(text, {
    nesting,
    values,
    refusal: (limit) => new InputError(`${source} ${excess[limit]}, which is the limit.`),
  });
  const [document] = composer.compose(tokens);
  const [error] = document?.errors ?? [];
  if (error) {
    const line = text.slice(0, error.pos[0]).split("\n").length;
    throw new InputError(`${source} is not valid YAML or JSON: see its line ${line}.`);
  }
  try {
    // Through JSON, since an alias may refer to the node that holds it.
    return JSON.parse(JSON.stringify(document?.toJS() ?? {}));
  } catch {
    throw new InputError(`${source} has a YAML alias that is unknown, circular or used too often.`);
  }
}

/** @param source Names the text in messages, such as `The file ci/kubeconfig`. */
export function parseKubeconfig(text: string, source: string, folder: string): KubeconfigFile {
  const parsed = kubeconfig.safeParse(parseYaml(text.replace(/^\uFEFF/, ""), source));
  if (parsed.success) return { ...parsed.data, folder };
  const where = parsed.error.issues[0]?.path.join(".");
  throw new InputError(
    `${source} is not a kubeconfig: ` +
      (where ? `${where} is missing or has the wrong type.` : "it has no clusters and contexts."),
  );
}
