import type { GpuModel } from "../../../../lib/model/gpus";

/** An Azure virtual machine size. */
export interface VmSize {
  /** Such as `Standard_NC4as_T4_v3`. */
  name: string;
  vCpus: number;
  /** The name of its quota in Compute's usage list. Compare with `sameFamily`. */
  family: string;
  /** `shared` marks a slice of a card, which is never chosen for a model unasked. */
  gpu?: { model: GpuModel; count: number; shared?: true };
}

export const DEFAULT_VM_SIZE = "Standard_D4s_v5";

type Row = readonly [name: string, vCpus: number, gpus: number];

function series(model: GpuModel, family: string, rows: readonly Row[]): VmSize[] {
  return rows.map(([name, vCpus, gpus]) => ({
    name: `Standard_${name}`,
    vCpus,
    family,
    gpu: gpus < 1 ? { model, count: 1, shared: true } : { model, count: gpus },
  }));
}

/** The first size with a model and count is the one that they choose. */
const GPU_VM_SIZES: readonly VmSize[] = [
  ...series("t4", "Standard NCASv3_T4 Family", [
    ["NC4as_T4_v3", 4, 1],
    ["NC8as_T4_v3", 8, 1],
    ["NC16as_T4_v3", 16, 1],
    ["NC64as_T4_v3", 64, 4],
  ]),
  ...series("a10", "StandardNVADSA10v5Family", [
    ["NV6ads_A10_v5", 6, 1 / 6],
    ["NV12ads_A10_v5", 12, 1 / 3],
    ["NV18ads_A10_v5", 18, 1 / 2],
    ["NV36ads_A10_v5", 36, 1],
    ["NV36adms_A10_v5", 36, 1],
    ["NV72ads_A10_v5", 72, 2],
  ]),
  ...series("a100", "StandardNCADSA100v4Family", [
    ["NC24ads_A100_v4", 24, 1],
    ["NC48ads_A100_v4", 48, 2],
    ["NC96ads_A100_v4", 96, 4],
  ]),
  ...series("a100", "standard NDAMSv4_A100Family", [["ND96amsr_A100_v4", 96, 8]]),
  ...series("a100", "Standard NDASv4_A100 Family", [["ND96asr_v4", 96, 8]]),
  ...series("h100", "StandardNCadsH100v5Family", [
    ["NC40ads_H100_v5", 40, 1],
    ["NC80adis_H100_v5", 80, 2],
  ]),
  ...series("h100", "standardNDSH100v5Family", [["ND96isr_H100_v5", 96, 8]]),
  ...series("h200", "standardNDISRH200V5Family", [["ND96isr_H200_v5", 96, 8]]),
];

const RETIRED: readonly (readonly [RegExp, string])[] = [
  [/^Standard_NC\d+r?s_v3$/i, "V100 sizes were retired on 30 September 2025"],
  [/^Standard_NV\d+s_v3$/i, "M60 sizes were retired on 30 September 2026"],
  [/^Standard_NV\d+as_v4$/i, "MI25 sizes were retired on 30 September 2026"],
  [/^Standard_(N[CV]\d+r?(_Promo)?|NC\d+r?s_v2|ND\d+r?s)$/i, "its series was retired in 2023"],
];

/** Series, vCPUs, the vCPUs of a constrained size, features, and the rest, such as `_v5`. */
const SIZE_NAME = /^Standard_([A-Z]+)(\d+)(?:-\d+)?([a-z]*)((?:_[A-Z0-9]+)*)$/i;

export function isVmSizeName(text: string): boolean {
  return SIZE_NAME.test(text);
}

/** Whether the size is of the N series, which are the ones with GPUs. */
export function isGpuSeries(name: string): boolean {
  return /^Standard_N/i.test(name);
}

/** Why Azure no longer offers a size, if it does not. */
export function retirementOf(name: string): string | undefined {
  return RETIRED.find(([pattern]) => pattern.test(name))?.[1];
}

/**
 * What is known of a size. Outside the GPU table it is read from the name, by Azure's naming
 * convention. Undefined for an unknown GPU size and for the old series that number their sizes
 * otherwise than by vCPUs.
 */
export function findVmSize(name: string): VmSize | undefined {
  const listed = GPU_VM_SIZES.find((size) => size.name.toLowerCase() === name.toLowerCase());
  if (listed || isGpuSeries(name)) return listed;
  const [, letters, digits, features = "", rest = ""] = SIZE_NAME.exec(name) ?? [];
  if (!letters || (/^(DS?|GS?|A)$/i.test(letters) && /^(_v2)?$/i.test(rest))) return undefined;
  // The families of AMD's v6 sizes leave out the "s" that their names have.
  const traits = /^_v6$/i.test(rest) ? features.replace(/^(a.*)s$/i, "$1") : features;
  const family = `standard${(letters + traits).toUpperCase()}${rest.replaceAll("_", "")}Family`;
  return { name, vCpus: Number(digits), family };
}

/** The smallest size with `count` whole GPUs of this model. */
export function gpuVmSize(model: GpuModel, count: number): VmSize | undefined {
  return GPU_VM_SIZES.find(({ gpu }) => gpu?.model === model && gpu.count === count && !gpu.shared);
}

/** Every model with its counts, for messages: `t4 (1 or 4), a10 (1 or 2), ...`. */
export function gpuChoices(): string {
  const either = new Intl.ListFormat("en-GB", { type: "disjunction" });
  const gpus = GPU_VM_SIZES.flatMap(({ gpu }) => gpu ?? []);
  return [...Map.groupBy(gpus, ({ model }) => model)]
    .map(
      ([model, all]) =>
        `${model} (${either.format(new Set(all.map(({ count }) => String(count))))})`,
    )
    .join(", ");
}

/** Azure spells one family with varying case and spaces. */
export function sameFamily(a: string, b: string): boolean {
  const plain = (family: string): string => family.replace(/[\s_]/g, "").toLowerCase();
  return plain(a) === plain(b);
}
