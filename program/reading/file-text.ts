import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { LIMITS } from "../../components/core/model/stack";
import { hasCode, InputError, messageOf } from "../../lib/model/errors";
import { encodingOf, textOf } from "../../lib/model/text";
import { visible } from "./wording";

/** What Pulumi's YAML reader refuses, or takes for a line break where editors show none. */
export const FORBIDDEN = /(?![\t\n])[\p{Cc}\u2028\u2029\ufeff\ufffe\uffff]/u;

const READ_FAILURES = {
  ENOENT: "there is no such file. Check the path.",
  ENOTDIR: "there is no such file. Check the path.",
  EISDIR: "this is a folder. Name a stack file, such as stacks/Pulumi.local.yaml.",
  EACCES: "you may not read this file. Check its permissions.",
};

function refuse(location: string, message: string): never {
  throw new InputError([{ location, path: [], message }]);
}

/** Reads no more than the limit, so that a device or a huge file fails at once. */
export async function readBytes(file: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  try {
    for await (const chunk of createReadStream(file, { end: LIMITS.fileBytes }))
      chunks.push(chunk as Buffer);
  } catch (error) {
    const known = Object.entries(READ_FAILURES).find(([code]) => hasCode(error, code));
    refuse(file, known?.[1] ?? `cannot be read: ${messageOf(error)}`);
  }
  return Buffer.concat(chunks);
}

/** The text, from any encoding that Pulumi reads, with `\n` for every kind of line ending. */
export function decodeText(bytes: Buffer, file: string): string {
  if (bytes.length > LIMITS.fileBytes) {
    refuse(file, `is larger than ${LIMITS.fileBytes / 1024} KiB, the limit for a stack file.`);
  }
  const encoding = encodingOf(bytes);
  const text = textOf(bytes).replace(/\r\n?/g, "\n");
  const lineOf = (index: number): string => `${file}:${text.slice(0, index).split("\n").length}`;
  if (encoding === "utf-8" ? !isUtf8(bytes) : bytes.length % 2 === 1) {
    refuse(lineOf(text.indexOf("\ufffd")), "is not valid UTF-8 or UTF-16. Save the file as UTF-8.");
  }
  const found = FORBIDDEN.exec(text);
  if (!found) return text;
  return refuse(
    lineOf(found.index),
    found[0] === "\0"
      ? "has zero bytes, as in a binary file or UTF-16 with no byte order mark. Save it as UTF-8."
      : `has the invisible character ${visible(found[0])}. Remove it.`,
  );
}
