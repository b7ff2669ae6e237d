import type {
  DiagnosticEvent,
  EngineEvent,
  OpMap,
  StepEventMetadata,
} from "@pulumi/pulumi/automation";
import { BUILT_PROVIDER_VERSION } from "../../lib/host/tools/builds";
import { formatDuration } from "../../lib/model/duration";
import { tidied } from "./failures";
import { isBookkeeping, netChanges, type Step } from "./steps";

const DONE: Partial<Record<string, string>> = {
  create: "created",
  update: "updated",
  delete: "deleted",
  "create-replacement": "replaced",
};

/** Warnings that the user can do nothing about, or that we deal with. */
const NOISE = [
  new RegExp(`plugin kubernetes is expected to have version .* but has ${BUILT_PROVIDER_VERSION}`),
  /^using pulumi-(resource|language)-\S+ from \$PATH/,
  /pending operations from previous deployment/,
  /^Undefined value \(\w+\) will not show as a stack output/,
];

/** What the engine says after the errors that matter. */
const EPILOGUE =
  /^(update|preview|destroy|refresh) failed$|^an unhandled error occurred: Program exited/;

/** `urn:...::parent$kubernetes:apps/v1:Deployment::keda:ns/name` is `Deployment ns/name`. */
export function describeUrn(urn: string): string {
  const [, , type = "", ...name] = urn.split("::");
  const shortName = name.join("::").replace(/^[^:]*:(?=.)/, "");
  return `${type.slice(type.lastIndexOf(":") + 1)} ${shortName}`;
}

/** Turns one run's engine events into a few lines for people, and keeps what its caller needs. */
export class Progress {
  readonly errors: string[] = [];
  /** The engine found operations that an earlier run left unfinished. */
  sawPendingOperations = false;
  /** What plugins wrote to stderr. It is held back, since a provider repeats its errors there. */
  readonly stderr: string[] = [];
  private readonly underWay = new Map<string, { began: number; status?: string }>();
  private readonly begun: StepEventMetadata[] = [];
  private counts: OpMap = {};
  private readonly said = new Set<string>();

  /** @param mask Hides secrets in the steps: a chart may make an object's name or a key of one. */
  constructor(
    private readonly say: (line: string) => void,
    private readonly mask = (text: string): string => text,
  ) {}

  readonly onEvent = (event: EngineEvent): void => {
    const { diagnosticEvent, resourcePreEvent, resOutputsEvent, resOpFailedEvent, summaryEvent } =
      event;
    if (diagnosticEvent) this.diagnose(diagnosticEvent);
    if (resourcePreEvent) this.begin(resourcePreEvent.metadata, resourcePreEvent.planning);
    if (resOutputsEvent) this.finish(resOutputsEvent.metadata);
    if (resOpFailedEvent) this.underWay.delete(resOpFailedEvent.metadata.urn);
    if (summaryEvent) this.counts = summaryEvent.resourceChanges;
  };

  get steps(): Step[] {
    return netChanges(this.begun, this.counts).steps.map((step) => ({
      ...step,
      urn: this.mask(step.urn),
      fields: step.fields.map(this.mask),
    }));
  }

  get changes(): OpMap {
    return netChanges(this.begun, this.counts).changes;
  }

  flush(): void {
    for (const line of this.stderr.splice(0)) this.say(line);
  }

  /** Names the step that has been under way for longest. Call it now and then. */
  heartbeat(): void {
    if (this.errors.length === 0) this.flush();
    const [oldest] = this.underWay;
    if (!oldest) return;
    const [urn, { began, status }] = oldest;
    const others = this.underWay.size > 1 ? ` and ${this.underWay.size - 1} more` : "";
    this.say(
      `  waiting for ${describeUrn(urn)}${others} (${since(began)})${status ? `: ${status}` : ""}`,
    );
  }

  private begin(step: StepEventMetadata, planning = false): void {
    const { op, urn, type } = step;
    if (!DONE[op] || !(step.new ?? step.old)?.custom || type.startsWith("pulumi:providers:"))
      return;
    this.begun.push(step);
    if (!planning) this.underWay.set(urn, { began: Date.now() });
  }

  private finish({ op, urn, type }: StepEventMetadata): void {
    const step = this.underWay.get(urn);
    this.underWay.delete(urn);
    // Kubernetes objects come by the dozen, so only the slow ones get a line.
    if (
      !step ||
      isBookkeeping(type) ||
      (type.startsWith("kubernetes:") && Date.now() - step.began < 5000)
    )
      return;
    this.say(`  ${DONE[op] ?? op} ${describeUrn(urn)} (${since(step.began)})`);
  }

  private diagnose({ urn = "", severity, ephemeral, message }: DiagnosticEvent): void {
    // The SDK's types leave this severity out, but the engine sends it.
    if ((severity as string) === "debug") return;
    const text = tidied(message);
    const step = this.underWay.get(urn);
    if (ephemeral && step) step.status = text;
    if (text.includes("pending operations from previous deployment"))
      this.sawPendingOperations = true;
    if (ephemeral || text === "" || NOISE.some((noise) => noise.test(text))) return;
    const isOfResource = urn !== "" && !urn.includes("::pulumi:pulumi:Stack::");
    const line = isOfResource ? `${describeUrn(urn)}: ${text}` : text;
    if (this.said.has(severity + line)) return;
    this.said.add(severity + line);
    // Our dynamic resources can only print, so they start a warning with that word.
    if (severity === "warning" || message.startsWith("warning: ")) this.say(`warning: ${line}`);
    else if (severity === "info") this.say(line);
    else if (severity === "info#err") this.stderr.push(line);
    else if (!EPILOGUE.test(text)) this.errors.push(line);
  }
}

function since(began: number): string {
  return formatDuration(Math.max(1, Math.round((Date.now() - began) / 1000)) * 1000);
}
