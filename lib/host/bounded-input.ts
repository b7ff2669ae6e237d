import { tooLarge } from "../model/input-limits";

/** All of a stream. It stops at the limit, even on one without end. `source` names it in the refusal. */
export async function readAtMost(
  stream: AsyncIterable<Buffer>,
  bytes: number,
  source: string,
): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > bytes) throw tooLarge(source, bytes);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
