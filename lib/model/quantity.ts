import { InputError } from "./errors";
import { mapValues } from "./json";

/** Resources as Kubernetes writes them, such as `{ cpu: "500m", memory: "1Gi" }`. */
export type ResourceList = Record<string, string | number>;

/** Resources as the scheduler counts them: `cpu` in millicores, all others in whole units. */
export type Amounts = Record<string, number>;

const QUANTITY = /^([+-]?)(\d*)(?:\.(\d*))?(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d+))?$/;
const POWERS_OF_1024 = " KMGTPE";
const POWERS_OF_1000 = "num kMGTPE";
/** Kubernetes accepts any exponent. Past this one, no node could tell the difference. */
const MAX_SHIFT = 100;

/**
 * Thousandths of a quantity, rounded up as the API server does; undefined when the text is not one.
 * The client library's parser is no use here: it throws on `1.5Gi`.
 */
export function parseMilli(quantity: string | number): number | undefined {
  const [, sign, whole = "", fraction = "", binary, decimal, exponent] =
    QUANTITY.exec(String(quantity)) ?? [];
  if (whole + fraction === "") return undefined;
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(POWERS_OF_1024.indexOf(binary ?? " "));
  const power = POWERS_OF_1000.indexOf(decimal ?? " ") * 3 - 9 + Number(exponent ?? 0);
  const shift = Math.max(-MAX_SHIFT, Math.min(power + 3 - fraction.length, MAX_SHIFT));
  const scale = 10n ** BigInt(Math.abs(shift));
  const size = shift >= 0 ? digits * scale : (digits + scale - 1n) / scale;
  return Number(sign === "-" ? -size : size);
}

/** Every resource in thousandths, which add up without rounding. */
export function milliAmounts(list: ResourceList = {}): Record<string, number> {
  return mapValues(list, (quantity, name) => {
    const milli = parseMilli(quantity);
    if (milli !== undefined) return milli;
    throw new InputError(
      `${name}: "${quantity}" is not a quantity. Write one like 4, 500m or 16Gi.`,
    );
  });
}

export function fromMilli(milli: Record<string, number>): Amounts {
  return mapValues(milli, (amount, name) => (name === "cpu" ? amount : Math.ceil(amount / 1000)));
}

export function amountsOf(list?: ResourceList): Amounts {
  return fromMilli(milliAmounts(list));
}
