import { isLabelKey, isLabelValue } from "./names";

const EFFECTS = ["NoSchedule", "PreferNoSchedule", "NoExecute"] as const;

export const TAINT_FORM = `key=value:Effect or key:Effect, with one of ${EFFECTS.join(", ")}`;

export interface Taint {
  key: string;
  value?: string;
  effect: (typeof EFFECTS)[number];
}

export interface Toleration {
  key?: string;
  operator?: "Equal" | "Exists";
  value?: string;
  effect?: Taint["effect"];
}

/** Reads kubectl's form of a taint; undefined when the text is not one. */
export function parseTaint(text: string): Taint | undefined {
  const [, key = "", value = "", given = ""] = /^([^=:]+)(?:=([^:]*))?:(\w+)$/.exec(text) ?? [];
  const effect = EFFECTS.find((name) => name.toLowerCase() === given.toLowerCase());
  if (!effect || !isLabelKey(key) || !isLabelValue(value)) return undefined;
  return value === "" ? { key, effect } : { key, value, effect };
}

export function formatTaint({ key, value, effect }: Taint): string {
  return value ? `${key}=${value}:${effect}` : `${key}:${effect}`;
}

export function tolerationFor({ key, value, effect }: Taint): Toleration {
  return value ? { key, operator: "Equal", value, effect } : { key, operator: "Exists", effect };
}

function tolerates({ key, operator, value = "", effect }: Toleration, taint: Taint): boolean {
  if (effect && effect !== taint.effect) return false;
  if (key && key !== taint.key) return false;
  return operator === "Exists" || value === (taint.value ?? "");
}

/** The taints that keep away a pod with these tolerations. */
export function untolerated(taints: readonly Taint[], tolerations: readonly Toleration[]): Taint[] {
  return taints.filter(
    (taint) =>
      taint.effect !== "PreferNoSchedule" &&
      !tolerations.some((toleration) => tolerates(toleration, taint)),
  );
}

/** What a pod needs in order to land on a pool. */
export interface Placement {
  nodeSelector: Record<string, string>;
  tolerations: Toleration[];
}
