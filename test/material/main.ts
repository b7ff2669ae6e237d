// `npm run test:fetch [-- --tools]`. No test runs it: it is the one step that contacts these hosts.
import path from "node:path";
import { kedaChartUrl } from "../../components/keda/model/versions";
import { DEVICE_PLUGIN_CHART } from "../../components/platforms/aks/model/addons";
import { messageOf } from "../../lib/model/errors";
import { KEDA_CHART_DIGESTS } from "../../lib/model/versions";
import * as endToEnd from "../support/setup-e2e";
import * as quick from "../support/setup-quick";
import { fetchedCharts, fetchedSchemas, SCHEMA_PINS } from ".";
import { fetchPinned } from "./fetch";

const charts = [
  ...Object.entries(KEDA_CHART_DIGESTS).map(([version, sha256]) => ({
    url: kedaChartUrl(version),
    sha256,
  })),
  { url: DEVICE_PLUGIN_CHART.chart, sha256: DEVICE_PLUGIN_CHART.digest },
];

const work = [
  fetchPinned(SCHEMA_PINS, fetchedSchemas),
  fetchPinned(
    Object.fromEntries(charts.map((pin) => [path.basename(pin.url), pin])),
    fetchedCharts,
  ),
  ...(process.argv.includes("--tools") ? [quick.setup(), endToEnd.setup()] : []),
];

Promise.all(work).then(
  () => console.log(`The tests' schemas and charts are in ${path.dirname(fetchedCharts)}.`),
  (error) => {
    console.error(messageOf(error));
    process.exitCode = 1;
  },
);
