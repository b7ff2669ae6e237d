import * as fc from "fast-check";
import { expect, it } from "vitest";
import { Masker } from "../../../diagnosis/model/masker";
import { withoutOthers } from "../../../diagnosis/model/scrub";

it("leaves no known value in a text, wherever it stands and however the values overlap", async () => {
  const word = (minLength: number) =>
    fc.string({ unit: fc.constantFrom("a", "b", "é", "$", "😀"), minLength, maxLength: 9 });
  await fc.assert(
    fc.property(fc.array(fc.tuple(word(0), word(6)), { minLength: 1 }), (pairs) => {
      const masker = new Masker();
      for (const [, secret] of pairs) masker.learn(secret);
      const masked = masker.mask(pairs.flat().join(""));
      for (const [, secret] of pairs) expect(masked).not.toContain(secret);
    }),
  );
});

it("knows a value in base64, in a URL, in JSON, and line by line", () => {
  const [masker, value] = [new Masker(), 'p@ss "word"\nthe-second-line-of-it'];
  masker.learn(value);
  const spellings = [
    btoa(value),
    encodeURIComponent(value),
    JSON.stringify(value),
    "the-second-line-of-it",
  ];
  expect(masker.mask(spellings.join(" ")).replaceAll("=", "")).toBe(
    '[secret] [secret] "[secret]" [secret]',
  );
});

it("knows a declared secret inside a longer text in base64, wherever it starts", async () => {
  await fc.assert(
    fc.property(fc.string(), fc.stringMatching(/^[!-~]{12,40}$/), fc.string(), (a, secret, b) => {
      const masker = new Masker();
      masker.declare(secret);
      for (const encoding of ["base64", "base64url"] as const) {
        const rest = masker.maskDeclared(Buffer.from(a + secret + b).toString(encoding));
        const unmasked = rest.replaceAll("[secret]", "").replace(/=+$/, "");
        expect(unmasked.length).toBeLessThanOrEqual(((a.length + b.length) * 4) / 3 + 3);
      }
    }),
  );
});

it.each([
  ["Go's JSON", String.raw`it's \u003ca\u003e \u0026 \"B\"`],
  ["JSON in JSON", String.raw`it's <a> & \\\"B\\\"`],
  ["Helm's urlquery", "it%27s+%3Ca%3E+%26+%22B%22"],
  ["HTML", "it&#39;s &lt;a&gt; &amp; &#34;B&#34;"],
  ["YAML's single quotes", `it''s <a> & "B"`],
  ["hex", "69742773203c613e202620224222"],
  ["base64 twice", "YVhRbmN5QThZVDRnSmlBaVFpST0"],
  ["lower case", `it's <a> & "b"`],
])("knows it in %s", (_, spelling) => {
  const masker = new Masker();
  masker.declare(`it's <a> & "B"`);
  expect(masker.maskDeclared(`x ${spelling} y`)).toBe("x [secret] y");
});

it("masks a declared secret that is short, or a name, a key or a number", () => {
  const masker = new Masker();
  for (const secret of ["4821", "hunter-two"]) masker.declare(secret);
  masker.forget("hunter-two");
  const object = { name: "hunter-two", labels: { "x/hunter-two": "48215", code: "pin=4821" } };

  expect(masker.maskObjects({ ...object, port: 4821 }, ["code"])).toEqual({
    name: "[secret]",
    labels: { "x/[secret]": "48215", code: "pin=[secret]" },
    port: "[secret]",
  });
});

it.each([
  "amqp://guest:PLANTED@rabbit:5672/",
  "https://PLANTEDPLANTEDPLANTED@git.example/repo",
  "GET /q?x=1&sig=PLANTED&y=2",
  "Authorization: Bearer PLANTED.123",
  '{"apiKey": "PLANTED", "n": 1}',
  '{\\"access_token\\":\\"PLANTED\\"}',
  "Endpoint=sb://x/;SharedAccessKey=PLANTED;Entity=q",
  "login with password: PLANTED",
  "serve --hf-token PLANTED --port 1",
  "client-key-data: PLANTED1234",
  "eyJhbGciOiJSUzI1.eyJPLANTEDxyz.PLANTED",
  "-----BEGIN EC PRIVATE KEY-----\nPLANTED\nPLANTED\n-----END EC PRIVATE KEY-----",
  "2030-01-01T00:00:00Z -----BEGIN PRIVATE KEY-----\n2030-01-01T00:00:01Z PLANTED\n2030-01-01T00:00:02Z -----END PRIVATE KEY-----",
])("masks a credential that nobody told it of: %s", (text) => {
  expect(new Masker().mask(text)).not.toContain("PLANTED");
});

it.each([
  "max_tokens=128 prompt_tokens: 12345678",
  "failed to get token: unauthorized",
  'secret "hf" not found',
  "Basic authentication is off at http://prometheus:9090/api",
  "untolerated taint {nvidia.com/gpu: present}, true, 5432",
])("leaves alone: %s", (text) => {
  const masker = new Masker();
  for (const short of ["true", "5432", ""]) masker.learn(short);
  expect(masker.mask(text)).toBe(text);
});

it("drops the lines of a shared log that name another namespace", () => {
  const lines = [
    'INFO {"scaledObject.Namespace": "e2e-pr-1"}',
    "INFO Starting manager",
    'ERROR {"scaledObject.Namespace": "e2e-pr-12"}',
    'E "scaledObjectNamespace"="other"',
    'I URI="/apis/external.metrics.k8s.io/v1beta1/namespaces/other/s0"',
  ];
  expect(withoutOthers(lines.join("\n"), ["e2e-pr-1"])).toBe(lines.slice(0, 2).join("\n"));
});
