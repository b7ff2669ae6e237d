// What other features may use of this folder.
export { planReleases } from "./plan";
export { renderChart } from "./render";
