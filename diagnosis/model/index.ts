// What other features may use of this folder.
export type { Lens } from "./analysis";
export { lastTimeOf, latest } from "./events";
export { judgeScalers, spellsOf, type Verdict } from "./findings/scalers";
export type { Life } from "./history";
export { credentialsWithin, Masker, namesCredential } from "./masker";
export { PATIENCE_MS } from "./pending";
export type { Trigger } from "./reading";
export type { Diagnosis, Finding } from "./report";
export { learnSecret } from "./scrub";
export { saying, textAt, type State } from "./states";
export { controllerOf, laneId, nameOf, targetOf, type Subject } from "./subjects";
export { summaryText } from "./text";
export { Timeline } from "./timeline";
export { spanOver } from "./wording";
