import type * as pulumi from "@pulumi/pulumi";
import type { KedaInstallation } from "./live/readiness";

/** What any way of installing KEDA tells the readiness check. */
export interface Installed extends KedaInstallation {
  /** Once these exist, KEDA is on its way. */
  resources: pulumi.Resource[];
  /** Changes whenever KEDA is changed or restarted. */
  revision: pulumi.Input<unknown>;
}
