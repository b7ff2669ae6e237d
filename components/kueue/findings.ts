import {
  controllerOf,
  laneId,
  nameOf,
  saying,
  Timeline,
  type Finding,
  type Lens,
} from "../../diagnosis/model";
import { KUEUE_API } from "./model/settings";

function admissionFindings(timeline: Timeline): Finding[] {
  return timeline.history.of("Workload").flatMap((life) => {
    const says = saying(life.object, "QuotaReserved", "False");
    if (!says || saying(life.object, "Finished", "True")) return [];
    const subject = timeline.history.subjectOf(life.object);
    return {
      code: "not-admitted" as const,
      severity: "problem" as const,
      title: `Kueue has not admitted ${subject.kind} ${nameOf(subject)}`,
      evidence: [{ source: "Kueue", says }],
      lanes: [laneId(subject)],
    };
  });
}

export const lens: Lens = {
  name: "kueue",
  names: /kueue/,
  followed: [{ apiVersion: KUEUE_API, kind: "Workload" }],
  listed: [{ apiVersion: KUEUE_API, kind: "LocalQueue" }],
  // A Workload's controller is the job that it stands for.
  subjectOf: (object) => (object.kind === "Workload" ? controllerOf(object) : undefined),
  findings: admissionFindings,
};
