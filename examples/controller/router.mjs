// A small controller. It holds each Prompt until the model has a ready replica, and then answers it.
// Meanwhile it tells Prometheus how many are waiting, which is what wakes the model.
import { execFile } from "node:child_process";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs, promisify } from "node:util";

const { values: flags } = parseArgs({
  options: { model: { type: "string" }, "metrics-port": { type: "string" } },
});

/** It acts as the pod's service account, in the pod's namespace. */
async function kubectl(...args) {
  const { stdout } = await promisify(execFile)("kubectl", [...args, "--output=json"]);
  return JSON.parse(stdout);
}

let waiting = [];
createServer((_request, response) => {
  response.setHeader("content-type", "text/plain");
  response.end(`prompts_waiting ${waiting.length}\n`);
}).listen(Number(flags["metrics-port"]), process.env.POD_IP);

for (;;) {
  waiting = (await kubectl("get", "prompts")).items.filter((prompt) => !prompt.status);
  if (
    waiting.length > 0 &&
    (await kubectl("get", "deployment", flags.model)).status.readyReplicas
  ) {
    const patch = JSON.stringify({ status: { phase: "Answered" } });
    for (const { metadata } of waiting) {
      await kubectl("patch", "prompt", metadata.name, "--type=merge", `--patch=${patch}`);
      console.log(`Answered ${metadata.name}`);
    }
  }
  await sleep(1000);
}
