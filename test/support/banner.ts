// A whole add-on, as docs/architecture.md describes one. It keeps a message in a ConfigMap.
import type { Addon } from "../../components/core/addon";
import type { StackBase } from "../../components/core/model/stack";
import { section, text } from "../../components/core/schema";
import { faultIf } from "../../lib/model/errors";

const MAP = { apiVersion: "v1", kind: "ConfigMap" };
const metadata = { name: "banner", namespace: "banner" };

export const banner: Addon<StackBase & { banner?: { message: string } }> = {
  name: "banner",
  title: "the banner",
  sections: { banner: section({ message: text }).optional() },

  home: (spec) => spec.banner && metadata.namespace,
  faults: (spec) => faultIf(spec.banner?.message === "", ["banner", "message"], "is empty."),
  tools: (spec) => (spec.banner ? ["kubectl"] : []),

  async plan({ banner: data }) {
    if (!data) return undefined;
    const { ObjectSet } = await import("../../components/core/object-set");
    const objects = [
      { apiVersion: "v1", kind: "Namespace", metadata: { name: metadata.namespace } },
      { ...MAP, metadata, data },
    ];
    return {
      homes: [metadata.namespace],
      declare: ({ cluster }) => ({ ready: [new ObjectSet("banner", { cluster, objects })] }),
    };
  },
  tenantGrant: async () => [{ apiGroups: ["example.com"], resources: ["banners"], verbs: ["get"] }],

  checks: async () => [
    {
      subject: "banner",
      async run(client) {
        const status = (await client.get({ ...MAP, ...metadata })) ? "ok" : "failed";
        return [{ subject: "banner", status, message: "Looked for the ConfigMap." }];
      },
    },
  ],
  lens: async () => ({ name: "banner", names: /^banner/, listed: [MAP] }),
};
