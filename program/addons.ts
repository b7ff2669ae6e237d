import { charts } from "../components/charts/addon";
import type { Addon } from "../components/core/addon";
import { keda } from "../components/keda/addon";
import { kueue } from "../components/kueue/addon";
import { metrics } from "../components/metrics/addon";
import { processes } from "../components/processes/addon";
import { clusterSection } from "./platforms";

/** In the order in which they are planned and declared. Each may count on those before it. */
const LIST = [keda, metrics, kueue(clusterSection), charts, processes] as const;

export const ADDONS: readonly Addon[] = LIST;

type SectionsOf<List> = List extends readonly [{ sections: infer First }, ...infer Rest]
  ? First & SectionsOf<Rest>
  : unknown;

export type AddonSections = SectionsOf<typeof LIST>;
