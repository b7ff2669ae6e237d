/**
 * The code that Pulumi stores in state and runs for a dynamic resource, even at a later destroy.
 * A serialised closure would freeze today's code and paths there. This finds the package anew from
 * the project, so it still works after an upgrade or a move.
 */
export function providerSource(kind: string): string {
  const load = `require("node:module").createRequire(process.cwd() + "/")("scalebed/providers").load`;
  return `exports.handler = () => ${load}(${JSON.stringify(kind)});`;
}
