// What kwok writes to a pod at each of our stages, as Go templates of YAML.
import { mapValues } from "../../../../lib/model/json";
import {
  MALFORMED_REASON,
  OWN_PREFIX,
  POD_SETTINGS,
  RULE_PREFIX,
} from "../../../core/model/pod-behaviour";

/** The messages of the ContainersReady condition, which tell the next stage why a pod is not ready. */
export const STARTING = "starts-after has not passed";
export const RESTARTING = "its containers have exited, and will be restarted";

/** Starts the annotations that hold the malformed values for which an event has been given. */
export const REPORTED_PREFIX = "ignored.scalebed.dev/";

/** A template's expression for a value's JSON. Whatever the value holds, none of it is template code. */
export function json(value: unknown): string {
  return `(b64dec "${Buffer.from(JSON.stringify(value)).toString("base64")}")`;
}

/** kwok plays a delayed stage even if the pod no longer matches. The API server refuses it then. */
export const METADATA = `
{{ $now := Now | Quote }}
{{ $annotations := or .metadata.annotations dict }}
metadata:
  resourceVersion: {{ .metadata.resourceVersion | Quote }}`;

function notReady(reason: string, message: string): string {
  const rest = `status: "False", reason: ${reason}, message: "${message}", lastTransitionTime: {{ $now }}`;
  return `
    - { type: Ready, ${rest} }
    - { type: ContainersReady, ${rest} }`;
}

/** The containers run, and are not ready yet. */
export const START = `${METADATA}
status:
  phase: Running
  conditions:${notReady("ContainersNotReady", STARTING)}
  {{ if eq .status.phase "Pending" }}
    - { type: Initialized, status: "True", lastTransitionTime: {{ $now }} }
  startTime: {{ $now }}
  {{ with PodIPsWith .spec.nodeName (or .spec.hostNetwork false) .metadata.uid .metadata.name .metadata.namespace }}
  podIP: {{ first . | Quote }}
  podIPs: [{{ range . }}{ ip: {{ Quote . }} },{{ end }}]
  {{ end }}
  initContainerStatuses:
  {{ range .spec.initContainers }}
    - name: {{ Quote .name }}
      image: {{ Quote .image }}
      ready: true
      {{ if eq .restartPolicy "Always" }}
      started: true
      state: { running: { startedAt: {{ $now }} } }
      {{ else }}
      state: { terminated: { exitCode: 0, reason: Completed, startedAt: {{ $now }}, finishedAt: {{ $now }} } }
      {{ end }}
  {{ end }}
  {{ end }}
  {{ $before := first (or .status.containerStatuses list) | default dict }}
  containerStatuses:
  {{ range .spec.containers }}
    - name: {{ Quote .name }}
      image: {{ Quote .image }}
      ready: false
      started: true
      state: { running: { startedAt: {{ $now }} } }
      {{ if $before.lastState }}
      lastState: {{ toJson $before.lastState }}
      restartCount: {{ add1 (toString $before.restartCount) }}
      {{ end }}
  {{ end }}`;

const TRUE = `status: "True", reason: null, message: null, lastTransitionTime: {{ $now }}`;

export const READY = `${METADATA}
status:
  conditions:
  {{ range .status.conditions }}
  {{ if and (has .type (list "Ready" "ContainersReady")) (ne .status "True") }}
    - { type: {{ .type }}, ${TRUE} }
  {{ end }}
  {{ end }}
  {{ range .spec.readinessGates }}
    - { type: {{ Quote .conditionType }}, ${TRUE} }
  {{ end }}
  containerStatuses:
  {{ range .status.containerStatuses }}
    - {{ set . "ready" true | toJson }}
  {{ end }}`;

/** The containers exit. As under a kubelet, the restart policy decides whether the pod ends with them. */
export const EXIT = `${METADATA}
{{ $code := get $annotations "${OWN_PREFIX}exit-code" }}
{{ if not (regexMatch (fromJson ${json(POD_SETTINGS["exit-code"].pattern)}) $code) }}
{{ $code = or (get $annotations "${RULE_PREFIX}exit-code") "0" }}
{{ end }}
{{ $failed := ne $code "0" }}
{{ $policy := .spec.restartPolicy }}
{{ $restarts := and (not .metadata.deletionTimestamp) (or (eq $policy "Always") (and $failed (eq $policy "OnFailure"))) }}
{{ $before := first (or .status.containerStatuses list) | default dict }}
{{ $began := dig "state" "running" "startedAt" Now $before | Quote }}
{{ $exit := printf "{ terminated: { exitCode: %s, reason: %s, startedAt: %s, finishedAt: %s } }" $code (ternary "Error" "Completed" $failed) $began $now }}
status:
  {{ if $restarts }}
  conditions:${notReady("ContainersNotReady", RESTARTING)}
  {{ else }}
  phase: {{ ternary "Failed" "Succeeded" $failed }}
  conditions:${notReady(`{{ ternary "PodFailed" "PodCompleted" $failed }}`, "")}
  {{ end }}
  containerStatuses:
  {{ range .spec.containers }}
    - name: {{ Quote .name }}
      image: {{ Quote .image }}
      ready: false
      started: false
      restartCount: {{ or $before.restartCount 0 }}
      {{ if $restarts }}
      state: { waiting: { reason: CrashLoopBackOff } }
      lastState: {{ $exit }}
      {{ else }}
      state: {{ $exit }}
      {{ end }}
  {{ end }}`;

/** Runs `body` with `$name` and `$value` for each malformed annotation that has had no event yet. */
function forEachMalformed(body: string): string {
  return `
{{ range $name, $pattern := fromJson ${json(mapValues(POD_SETTINGS, ({ pattern }) => pattern))} }}
{{ $value := index $annotations (print "${OWN_PREFIX}" $name) }}
{{ $reported := index $annotations (print "${REPORTED_PREFIX}" $name) }}
{{ if and (kindIs "string" $value) (not (regexMatch $pattern $value)) (not (deepEqual $value $reported)) }}
${body}
{{ end }}
{{ end }}`;
}

/** An event of kwok's own could not say what the value is. */
export const MALFORMED_EVENT = `
{{ $annotations := .metadata.annotations }}
{{ $allowed := fromJson ${json(mapValues(POD_SETTINGS, ({ allowed }) => allowed))} }}
{{ $faults := list }}
${forEachMalformed(
  `{{ $faults = append $faults (printf "${OWN_PREFIX}%s is ignored: got %q, but it must be %s." $name (abbrev 80 $value) (get $allowed $name)) }}`,
)}
apiVersion: v1
kind: Event
metadata:
  name: {{ .metadata.uid }}.{{ toJson $faults | sha256sum | trunc 10 }}
involvedObject:
  apiVersion: v1
  kind: Pod
  namespace: {{ Quote .metadata.namespace }}
  name: {{ Quote .metadata.name }}
  uid: {{ Quote .metadata.uid }}
type: Warning
reason: ${MALFORMED_REASON}
message: {{ join " " $faults | Quote }}
source: { component: scalebed }
firstTimestamp: {{ Now | Quote }}
lastTimestamp: {{ Now | Quote }}
count: 1`;

export const MARK_REPORTED = `${METADATA}
  annotations:
${forEachMalformed(`    ${REPORTED_PREFIX}{{ $name }}: {{ Quote $value }}`)}`;
