/** 34 for `1.34`, and 19 for `4.19.24`. */
export function minorOf(version: string): number {
  return Number(version.split(".")[1]);
}
