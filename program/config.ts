// A stack's settings as the Pulumi program receives them.
import * as pulumi from "@pulumi/pulumi";
import { PREFIX } from "../components/core/model/stack";
import { isSecretKey } from "../components/core/objects/sdk-internals";
import { checkStack } from "./parse";
import { ourConfig } from "./reading/config-keys";
import { refusal, warningText } from "./reading/report";
import { withoutSecrets } from "./reading/secrets";
import { stackWarnings } from "./rules";
import { stackSchema, type StackSpec } from "./schema";

export type SectionName = keyof StackSpec;

/** Checks the `scalebed:` keys of Pulumi's config, and logs its warnings. Secrets are in the clear. */
export function readStackConfig(): StackSpec {
  const ours = ourConfig(pulumi.runtime.allConfig(), pulumi.getProject());
  const decrypted = secretSections();
  const { spec, faults } = checkStack(ours.sections, decrypted);
  if (!spec || ours.faults.length > 0) throw refusal([...ours.faults, ...faults]);

  const secrets = decrypted.map((name) => ours.sections[name]);
  for (const warning of [...ours.warnings.map(warningText), ...stackWarnings(spec)]) {
    void pulumi.log.warn(withoutSecrets(warning, secrets));
  }
  return spec;
}

/**
 * The sections that hold a value set with `pulumi config set --secret`. Pulumi does not say which
 * value it is, so what is made from such a section must be marked secret as a whole.
 */
export function secretSections(): SectionName[] {
  return stackSchema.keyof().options.filter((name) => isSecretKey(PREFIX + name));
}
