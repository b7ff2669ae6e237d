import { expect, it } from "vitest";
import { digestListedIn } from "../../../../lib/host/tools/digests";

it.each([
  ["a hash alone", "HASH"],
  ["a list with CRLF and a BOM", "\uFEFFHASH  tool.tar.gz\r\nOTHER  tool.zip\r\n"],
  ["a list in binary mode, with folders", "OTHER *./my-tool.tar.gz\nHASH *./tool.tar.gz\n"],
  [
    "GitHub's record",
    '{"assets":[{"name":"a","digest":null},{"name":"tool.tar.gz","digest":"sha256:HASH"}]}',
  ],
])("reads a checksum from %s", (_, text) => {
  const [hash, other] = ["a".repeat(64), "b".repeat(64)];
  const listing = Buffer.from(text.replace("HASH", hash).replace("OTHER", other));
  expect(digestListedIn(listing, "tool.tar.gz")).toBe(`sha256:${hash}`);
});

it("takes no SHA-1", () => {
  expect(digestListedIn(Buffer.from(`${"a".repeat(40)}  tool`), "tool")).toBeUndefined();
});
