import type { KubeObject } from "../../../lib/model/kube-object";
import { matchesLabels } from "../../../lib/model/selectors";
import type { Ports } from "./host-process";
import { portNumber, type PodContainer } from "./pod-template";
import { selects, type Service } from "./services";

/** What the Service proxy knows of one process. */
export interface Route {
  namespace: string;
  /** Those of the pod that it stands in for. */
  labels: Record<string, string>;
  container: Pick<PodContainer, "ports">;
  ports: Ports;
}

/** A port that the process never mentioned is taken to be the container's own. */
function hostPort({ container, ports }: Route, port: string | number): number | undefined {
  const number = portNumber(container, port);
  return number && (ports[number] ?? number);
}

/** The loopback port behind a port of a Service, if one of the processes is behind that. */
export function behindService(
  routes: readonly Route[],
  service: Service,
  port: number,
): number | undefined {
  const entry = service.spec?.ports?.find((each) => each.port === port);
  // As in Kubernetes, a port's name leads only to the pods that have a port of that name.
  return routes
    .filter(
      ({ namespace, labels }) =>
        namespace === service.metadata.namespace && selects(service, labels),
    )
    .map((route) => entry && hostPort(route, entry.targetPort ?? port))
    .find((found) => found !== undefined);
}

/** The same for a port of a pod. */
export function behindPod(
  routes: readonly Route[],
  { metadata }: KubeObject,
  port: number,
): number | undefined {
  const route = routes.find(
    ({ namespace, labels }) =>
      namespace === metadata.namespace &&
      matchesLabels({ matchLabels: labels }, metadata.labels ?? {}),
  );
  return route && hostPort(route, port);
}
