import { spawn } from "node:child_process";
import { once } from "node:events";
import os from "node:os";
import path from "node:path";
import which from "which";
import { compiledScript } from "../../lib/host/folders";
import { identify } from "../../lib/host/process-identity";
import { say } from "../../lib/host/say";
import { ExitStatus, hasCode, InputError, messageOf } from "../../lib/model/errors";
import type { WatchedSuite } from "../suite-watch";
import type { Variables } from "./exports";
import { markVariables, newFamily } from "./run-mark";
import { beginSession, type SessionOptions } from "./session";
import type { Stack } from "./stack";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** These come with the stack's variables. */
const SUPPLIED = ["kubectl", "pulumi"];

/** As a shell reports it. */
const statusOf = (signal: NodeJS.Signals): number => 128 + os.constants.signals[signal];

type Listener = (signal: NodeJS.Signals) => void;

/** Starts the process that ends the suite if we are killed. It is outside our group, to survive that. */
function startWatch(): { watch(suite: WatchedSuite): void; stop(): void } {
  const watcher = spawn(process.execPath, [compiledScript("cli/suite-watch")], {
    env: {},
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  const warn = (error: Error): void =>
    say(`warning: the suite would outlive a kill of this run: ${error.message}`);
  watcher.on("error", warn).stdin.on("error", warn);
  return {
    watch: (suite) => void watcher.stdin.write(JSON.stringify(suite)),
    stop: () => void watcher.kill("SIGKILL"),
  };
}

/** Runs the command to its end. `listen` is given the function that passes a signal on to it. */
async function execute(
  program: string,
  args: string[],
  variables: Variables,
  listen: (pass: Listener) => void,
): Promise<number> {
  // In a terminal it must stay in the foreground group, which Ctrl-C reaches by itself. Elsewhere it
  // gets a group of its own, so that a signal reaches its children too.
  const inTerminal = process.stdin.isTTY || process.stderr.isTTY;
  const family = newFamily();
  const watcher = startWatch();
  const child = spawn(program, args, {
    env: { ...process.env, ...variables, ...markVariables(family) },
    stdio: "inherit",
    detached: !inTerminal,
  });
  const identity = child.pid === undefined ? undefined : identify(child.pid);
  if (identity) {
    const session = inTerminal ? family.session : identity.pid;
    watcher.watch({ ...identity, leadsGroup: !inTerminal, family: { ...family, session } });
  }
  listen((signal) => {
    if (child.pid === undefined || (inTerminal && signal === "SIGINT")) return;
    try {
      process.kill(inTerminal ? child.pid : -child.pid, signal);
    } catch (error) {
      if (!hasCode(error, "ESRCH")) throw error;
    }
  });
  try {
    const [code, signal] = (await once(child, "exit")) as [number, NodeJS.Signals | null];
    return signal ? statusOf(signal) : code;
  } catch (error) {
    say(`error: cannot start ${program}: ${messageOf(error)}`);
    return 127;
  } finally {
    watcher.stop();
  }
}

/** Up, the command, a diagnosis if it fails, down. Returns the command's status, or 1 when it passed but the stack is left. */
export async function runOnStack(
  stack: Stack,
  [program = "", ...args]: string[],
  options: SessionOptions,
): Promise<number> {
  if (!SUPPLIED.includes(program) && !(await which(program, { nothrow: true }))) {
    throw new InputError(
      `${JSON.stringify(program)} is not a program that can be run. For a shell line, write: -- sh -c '...'`,
    );
  }
  const interruption = new AbortController();
  const { signal } = interruption;
  let pass: Listener | undefined;
  let notice = "Stopping after the steps that are under way, and then cleaning up.";
  const onTeardown = (): void => {
    notice = `${stack.name} is still being taken down. If that is cut short, finish it with: scalebed down ${stack.name}`;
  };
  const onSignal: Listener = (name) => {
    if (!pass) say(notice);
    interruption.abort(name);
    pass?.(name);
  };
  for (const name of SIGNALS) process.on(name, onSignal);
  const interrupted = (): number | undefined =>
    signal.aborted ? statusOf(signal.reason as NodeJS.Signals) : undefined;

  const session = await beginSession(stack, { ...options, signal, onTeardown }).catch(
    (error: unknown) => {
      if (!signal.aborted) throw error;
    },
  );
  if (!session) return interrupted() ?? ExitStatus.failed;
  // The suite would go on in its successor's namespaces.
  session.hold.lost.addEventListener("abort", () => pass?.("SIGTERM"));
  const lost = session.hold.lost.aborted ? ExitStatus.failed : undefined;
  const status =
    interrupted() ??
    lost ??
    (await execute(program, args, session.variables, (listener) => (pass = listener)));
  pass = undefined;
  try {
    // Its arguments stay out of the diagnosis: they may hold a secret.
    const name = path.basename(program);
    if (signal.aborted) await session.end("interrupted", `${name} got ${String(signal.reason)}`);
    else await session.end(status ? "failed" : "passed", `${name} ended with status ${status}`);
    return status;
  } catch (error) {
    say(`error: ${messageOf(error)}`);
    return status || ExitStatus.failed;
  }
}
