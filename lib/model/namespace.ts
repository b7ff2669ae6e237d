export const NAMESPACE = { apiVersion: "v1", kind: "Namespace" } as const;

/** Whether the cluster makes the namespace itself. */
export function isSystemNamespace(name: string, openShift = false): boolean {
  return (
    name === "default" || name.startsWith("kube-") || (openShift && /^openshift(-|$)/.test(name))
  );
}
