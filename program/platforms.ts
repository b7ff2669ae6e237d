import { z } from "zod";
import { aks, aksSection } from "../components/platforms/aks/platform";
import { kind, kindSection } from "../components/platforms/kind/platform";
import { existing, existingSection } from "../components/platforms/existing/platform";
import { local, localSection } from "../components/platforms/local/platform";
import { openshift, openshiftSection } from "../components/platforms/aro/platform";
import type { Platform } from "../components/core/platform";

export const clusterSection = z.discriminatedUnion("platform", [
  localSection,
  aksSection,
  openshiftSection,
  kindSection,
  existingSection,
]);

export type ClusterSection = z.output<typeof clusterSection>;

type Platforms = { [Section in ClusterSection as Section["platform"]]: Platform<Section> };

export const PLATFORMS: Platforms = {
  local,
  aks,
  openshift,
  kind,
  existing,
};

export function platformOf(section: ClusterSection): Platform<ClusterSection> {
  return PLATFORMS[section.platform];
}
