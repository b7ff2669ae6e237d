// The process beside Prometheus. It serves the series in annotations, and Prometheus's own API over TLS.
// Its arguments are the folder of its certificate, its port for TLS, and its port for the series.
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import path from "node:path";
import { pipeline } from "node:stream";
import { KubeClient } from "../../../lib/kube/client";
import { messageOf } from "../../../lib/model/errors";
import { PROMETHEUS_SERVICE } from "../model/names";
import { followSeries } from "./series";

const [, , certificates = "", tlsPort, seriesPort] = process.argv;
const { KUBECONFIG = "", HTTP_PROXY = "" } = process.env;

const ignore = (): undefined => undefined;

function forward(request: http.IncomingMessage, response: http.ServerResponse): void {
  const { method, headers, url = "" } = request;
  // Any other target could continue the host's name.
  const target = PROMETHEUS_SERVICE + (url.startsWith("/") ? url : "/");
  const onward = http.request(HTTP_PROXY, { method, headers, path: target }, (answer) => {
    pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers), ignore);
  });
  onward.on("error", (error) => response.destroy(error));
  pipeline(request, onward, ignore);
}

async function serve(): Promise<void> {
  const series = await followSeries(new KubeClient(readFileSync(KUBECONFIG, "utf8")));
  http
    .createServer((_request, response) =>
      response.setHeader("content-type", "text/plain; version=0.0.4").end(series()),
    )
    .listen(Number(seriesPort), "127.0.0.1");
  const [cert, key] = ["tls.crt", "tls.key"].map((file) =>
    readFileSync(path.join(certificates, file)),
  );
  https.createServer({ cert, key }, forward).listen(Number(tlsPort), "127.0.0.1");
}

serve().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exit(1);
});
