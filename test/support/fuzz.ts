import * as fc from "fast-check";

/** Texts made of the pieces that a parser cares about, with any character between them now and then. */
export function textsOf(...pieces: string[]): fc.Arbitrary<string> {
  const stray = fc.string({ unit: "binary", maxLength: 2 });
  return fc.string({ unit: fc.oneof({ weight: 9, arbitrary: fc.constantFrom(...pieces) }, stray) });
}

/** The text with a few stretches of it replaced by YAML's own marks. */
export function damaged(clean: string): fc.Arbitrary<string> {
  const edit = fc.tuple(
    fc.nat(clean.length),
    fc.nat(12),
    fc.string({ unit: fc.constantFrom(..."[]{}:-&*!|>'\"#?\n\t a1") }),
  );
  return fc
    .array(edit, { maxLength: 3 })
    .map((edits) =>
      edits.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), clean),
    );
}
