import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import YAML from "yaml";
import { packageRoot } from "../../../lib/host/folders";
import { parseStackFile } from "../../../program/read-file";
import { generatedFiles } from "../../../program/reference";

const files = generatedFiles();
const read = (file: string) => readFileSync(path.join(packageRoot(), file), "utf8");
const ajv = new Ajv({ validateFormats: false, strictTypes: false });
const editorAccepts = ajv.compile(JSON.parse(files["stack.schema.json"]!));

test.each(Object.keys(files))("%s is current (if not: npm run generate)", (file) => {
  expect(read(file)).toBe(files[file]);
});

test("the editor and Scalebed accept the page's example and every example stack", () => {
  const examples = readdirSync(path.join(packageRoot(), "stacks"))
    .filter((name) => /^Pulumi\..*\.yaml$/.test(name))
    .map((name) => read(`stacks/${name}`));
  for (const text of [/```yaml\n(.*?)```/s.exec(files["docs/reference.md"]!)![1]!, ...examples]) {
    expect(editorAccepts(YAML.parse(text, { merge: true })), text).toBe(true);
    expect(parseStackFile(text, "example").spec.cluster.platform).toBeDefined();
  }
});

test.each([
  ["{ platform: Local, kubernetesVersion: 1.34, pools: }", true],
  ['{ platform: local, pools: { a: { max: "3", gpu: { model: H100, taint: no } } } }', true],
  ["{ platform: local, name: { secure: abc } }", true],
  ["{}", false],
  ["{ platform: minikube }", false],
  ["{ platform: local, pols: {} }", false],
  ["{ platform: local, pools: { a: { min: 1 } } }", false],
  ["{ platform: local, pools: { a: { max: -1 } } }", false],
  ["{ platform: local }, scalebed:kead: {}", false],
  ["{ platform: local }, other:key: 1", true],
])("the editor and Scalebed agree on %s", (cluster, isValid) => {
  const text = `config: { scalebed:cluster: ${cluster} }`;
  expect(editorAccepts(YAML.parse(text))).toBe(isValid);
  const reading = expect(() => parseStackFile(text, "f"));
  (isValid ? reading.not : reading).toThrow();
});

test("the page gives a key's range, default and purpose", () => {
  expect(files["docs/reference.md"]).toContain("| `pools.<name>.gpu.count` | 1 to 64 | `1` | ");
});

test("the page names common kinds of value, and lists keys that two blocks share once", () => {
  const page = files["docs/reference.md"]!;
  expect(page).toContain("| `<name>.timeout` | duration |");
  expect(page).not.toMatch(/at most 63|hexadecimal|not a range/);
  expect(page).toMatch(/^\| `<name>.namespace`, .*`.omit` \| as in `scalebed:charts.<name>` /m);
});

test("the page lists a block once, and refers to it wherever else it is allowed", () => {
  const page = files["docs/reference.md"]!;
  expect(page.match(/^\| `\S*valuesFromFiles`/gm)).toEqual(["| `<name>.valuesFromFiles`"]);
  expect(page).toContain("| `<name>.charts` | as `scalebed:charts` |");
  expect(page).toContain("| `workers.<name>.cluster` | as `scalebed:cluster` | required |");
});
