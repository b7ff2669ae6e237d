// A program that tells what it was started with, and refuses ConfigMaps named "forbidden" as a webhook.
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { json } from "node:stream/consumers";
import { parseArgs } from "node:util";

const { values: flags } = parseArgs({ strict: false });
const settings = readFileSync(flags.settings, "utf8");
if (settings.includes("crash")) {
  console.error("cannot make sense of my settings");
  process.exit(3);
}

const { pid, env } = process;
http
  .createServer((_request, response) => response.end(JSON.stringify({ pid, settings, env })))
  .listen(Number(flags.port), "127.0.0.1");

/** A ConversionReview or an AdmissionReview. */
function answer({ uid, name, objects, desiredAPIVersion: apiVersion }) {
  if (!objects) return { uid, allowed: name !== "forbidden" };
  const convertedObjects = objects.map((object) => ({ ...object, apiVersion, convertedBy: pid }));
  return { uid, convertedObjects, result: { status: "Success" } };
}

if (flags["webhook-port"]) {
  const [cert, key] = ["crt", "key"].map((type) => readFileSync(`${flags.certs}/tls.${type}`));
  https
    .createServer({ cert, key }, async (incoming, response) => {
      const { request, ...review } = await json(incoming);
      response.setHeader("content-type", "application/json");
      response.end(JSON.stringify({ ...review, response: answer(request) }));
    })
    .listen(Number(flags["webhook-port"]), "127.0.0.1");
}
