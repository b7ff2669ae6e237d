import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

const kubectl = (args, input) =>
  execFileSync("kubectl", ["--namespace=serving", ...args], { input, encoding: "utf8" });

const waitFor = (object, field) =>
  kubectl(["wait", object, `--for=jsonpath=${field}`, "--timeout=2m"]);

test("a prompt wakes the model, waits while it loads, and lets it go again", () => {
  assert.equal(kubectl(["get", "deployment/model", "--output=jsonpath={.spec.replicas}"]), "0");

  const prompt = { apiVersion: "example.com/v1", kind: "Prompt", metadata: { generateName: "p-" } };
  const name = kubectl(["create", "--filename=-", "--output=name"], JSON.stringify(prompt)).trim();
  waitFor("deployment/model", "{.spec.replicas}=1");
  assert.equal(kubectl(["get", name, "--output=jsonpath={.status.phase}"]), "");

  waitFor(name, "{.status.phase}=Answered");
  waitFor("deployment/model", "{.spec.replicas}=0");
});
