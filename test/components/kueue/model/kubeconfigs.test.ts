import { expect, test } from "vitest";
import { currentEntries } from "../../../../lib/model/kubeconfig/contexts";
import { singleContext } from "../../../../lib/model/kubeconfig/write";
import { mergedKubeconfig, suiteNames } from "../../../../components/kueue/model/kubeconfigs";

function merge(contexts: string[]) {
  const names = suiteNames(
    contexts.map((context, index) => ({ context, part: index ? `worker-${index}` : "manager" })),
  );
  const text = mergedKubeconfig(
    contexts.map((context, index) => ({
      name: names[index],
      kubeconfig: singleContext(
        context,
        { server: `https://server-${index}` },
        { token: `token-${index}` },
      ),
    })),
  );
  const open = (context: string) => {
    const { cluster, user } = currentEntries(
      JSON.stringify({ ...JSON.parse(text), "current-context": context }),
    );
    return [cluster.server, user.token];
  };
  return { names, open, current: currentEntries(text) };
}

test("kind clusters keep their names, from which the suite makes their addresses", () => {
  expect(merge(["kind-kind-manager", "kind-kind-worker1"]).names).toEqual([
    "kind-manager",
    "kind-worker1",
  ]);
});

test.each([
  [["kind-a", "kind-b", "kind-c"]],
  [["mine", "default", "default"]],
  [["kind-kind", "kind-kind", "kind-manager"]],
])("each of %j is reached as kind-<name>, and the manager is current", (contexts) => {
  const { names, open, current } = merge(contexts);
  expect(names.map((name) => open(`kind-${name}`))).toEqual(
    contexts.map((_, index) => [`https://server-${index}`, `token-${index}`]),
  );
  expect(current).toMatchObject({ context: contexts[0], cluster: { server: "https://server-0" } });
});
