import { InputError } from "../../../lib/model/errors";
import { isRecord, itemsOf } from "../../../lib/model/json";

export type ValuePath = (string | number)[];

const KEY = String.raw`(?:\\.|[^\\.[\]])+`;
const STEP = String.raw`${KEY}(?:\[\d{1,4}\])*`;

/** Reads a path as `helm --set` does: `a.b[0].c`, with `\.` for a dot inside a key. */
export function parseValuePath(text: string): ValuePath {
  if (!new RegExp(String.raw`^${STEP}(?:\.${STEP})*$`).test(text)) {
    throw new InputError(
      String.raw`is not the path of a value. Write one such as tls.caCert, certs[0] or files.ca\.crt.`,
    );
  }
  return [...text.matchAll(new RegExp(String.raw`\[(\d+)\]|${KEY}`, "g"))].map(([key, index]) =>
    index === undefined ? key.replace(/\\(.)/g, "$1") : Number(index),
  );
}

/** A copy of `root` with the value at that path. Whatever is missing on the way is created. */
export function withValueAt(root: unknown, [step, ...rest]: ValuePath, value: unknown): unknown {
  if (step === undefined) return value;
  if (typeof step === "string") {
    const record = isRecord(root) ? root : {};
    return { ...record, [step]: withValueAt(record[step], rest, value) };
  }
  const items = [...itemsOf(root)];
  items[step] = withValueAt(items[step], rest, value);
  return items;
}
