import { expect, test } from "vitest";
import { isWellFormed } from "../../../../components/core/model/pod-behaviour";
import { seriesOf } from "../../../../components/metrics/model/series";

function pod(annotations: Record<string, string>, status = "True"): any {
  const metadata = { name: "p", namespace: "n", annotations };
  return { kind: "Pod", metadata, status: { conditions: [{ type: "ContainersReady", status }] } };
}

const served = (text: string) => seriesOf(pod({ "scalebed.dev/metrics": text }));

test.each([
  ["up 1", 'up{namespace="n",pod="p"} 1\n'],
  [
    '# TYPE a:b gauge\n\n a:b{ x = "} \\" y=\\"z\\"", } -1.5e3\n',
    'a:b{namespace="n",pod="p",x="} \\" y=\\"z\\""} -1.5e3\n',
  ],
  ['a{pod="own",x="1",x="2",__name__="b"}+Inf', 'a{namespace="n",pod="own",x="2"} +Inf\n'],
])("serves %j with the pod's labels", (text, lines) => {
  expect(served(text)).toBe(lines);
});

test.each([
  "up",
  "up one",
  "up{a=b} 1",
  'up{a="b} 1',
  "1up 1",
  "up 1 2 3",
  "up 1\nup",
  'a{b="\\q"} 1',
])("serves nothing of %j, which would cost every pod its series", (text) =>
  expect(served(text)).toBe(""),
);

test("a rule's series stand in for a malformed annotation, but not for an empty one", () => {
  const under = (own: string) =>
    seriesOf(pod({ "scalebed.dev/metrics": own, "rule.scalebed.dev/metrics": "ruled 1" }));
  expect(under("oops")).toMatch(/^ruled/);
  expect(under("")).toBe("");
});

test("a pod that is still starting serves nothing", () => {
  expect(seriesOf(pod({ "scalebed.dev/metrics": "up 1" }, "False"))).toBe("");
});

test.each([" ", "a 1\n", " \n", 'a{b="c" , } 1 \n', "1"])(
  "many of %j before a fault are judged at once",
  (piece) => {
    const began = performance.now();
    expect(isWellFormed("metrics", `${piece.repeat(5000)}!`)).toBe(false);
    expect(performance.now() - began).toBeLessThan(2000);
  },
);
