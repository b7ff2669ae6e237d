// Many keys take the same kind of value. The page defines each kind once, and its tables use the name.

/** A term, and the schemas' longer wordings of it, which error messages keep. */
const TERMS: [term: string, wording: RegExp][] = [
  ["duration", /a duration (with a unit, such as .* or 2d|such as 45s or 1m30s)/g],
  ["quantity", /a (Kubernetes )?quantity,? such as [\w, ]+ or \w+/g],
  ["positive quantity", /a Kubernetes quantity above zero, such as \w+ or \w+/g],
  ["DNS label", /at most 63 lower-case letters, .* at either end/g],
  ["label value", /a Kubernetes label value: .* and \./g],
  ["version", /one exact version such as \S+, not a range or a tag/g],
  ["minor version", /a Kubernetes minor version .* no patch number/g],
  ["sha256", /a sha256 digest: 64 hexadecimal digits/g],
  ["variable name", /a variable's name, such as HF_TOKEN, with no \$/g],
  ["path", /a path, such as \.\/bin/g],
  ["VM size", /an Azure VM size, such as \w+/g],
  ["", /a whole number from (?=\d+ to)/g],
];

export const DEFINITIONS = `A _duration_ needs a unit, as in \`90s\`, \`1h30m\` or \`2d\`. A _version_ is exact, such as \`2.19.0\`, and a
_minor version_ has no patch number. A _quantity_, _DNS label_ and _label value_ are as in Kubernetes. A range such as 1 to 64 takes
whole numbers.`;

export const inTerms = (allowed: string): string =>
  TERMS.reduce((text, [term, wording]) => text.replace(wording, term), allowed);
