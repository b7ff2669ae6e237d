// Pulumi reads YAML with go-yaml v3, whose rules for unquoted values are neither those of YAML 1.1
// nor of 1.2: `yes` is text, but `010` is 8 and `1_000` is 1000.

const INTEGER = /^([-+]?)(0x[\da-f]+|0o[0-7]+|0b[01]+|0[0-7]*|[1-9]\d*)$/i;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;
const TIME = String.raw`\d\d?:\d\d?:\d\d?([.,]\d+)?`;
const DATE = new RegExp(
  String.raw`^(\d{4})-(\d\d?)-(\d\d?)([Tt]${TIME}(Z|[-+]\d\d:\d\d)| +${TIME})?$`,
);

/** What Pulumi makes of a value that has no quotes. */
export function resolvePlain(source: string): string | number | boolean | Date | null {
  if (/^(|~|null|Null|NULL)$/.test(source)) return null;
  if (/^(true|True|TRUE)$/.test(source)) return true;
  if (/^(false|False|FALSE)$/.test(source)) return false;
  if (/^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/.test(source)) return NaN;
  if (!/^[-+.\d]/.test(source)) return source;
  return dateOf(source) ?? numberOf(source) ?? source;
}

function dateOf(source: string): Date | undefined {
  const [, year, month, day] = (DATE.exec(source) ?? []).map(Number);
  if (year === undefined || month === undefined) return undefined;
  const date = new Date(Date.UTC(year, month - 1, day));
  return date.getUTCMonth() === month - 1 ? date : undefined;
}

function numberOf(source: string): number | undefined {
  const digits = source.replace(source.startsWith(".") ? /(?<=\d)_(?=\d)/g : /_/g, "");
  const [, sign, magnitude] = INTEGER.exec(digits) ?? [];
  if (magnitude !== undefined) {
    const value = Number(magnitude.replace(/^0(?=\d)/, "0o"));
    if (value < 2 ** (sign ? 63 : 64)) return sign === "-" ? 0 - value : value;
  }
  return FLOAT.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) + 0 : undefined;
}
