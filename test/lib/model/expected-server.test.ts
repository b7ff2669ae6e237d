import * as fc from "fast-check";
import { expect, test } from "vitest";
import { isExpectedServer, isServerName } from "../../../lib/model/expected-server";
import { textsOf } from "../../support/fuzz";

test("no name that a stack file takes stands for two hosts", async () => {
  const servers = ["https://ci.example", "https://ci.example.org", "https://a.ci.example"];
  const names = textsOf(
    "https://",
    "ci.example",
    ".org",
    "a.",
    ":443",
    "/",
    "*",
    "@",
    "#",
    "?",
    "[",
  );
  await fc.assert(
    fc.property(names.filter(isServerName), (name) => {
      expect(servers.filter((server) => isExpectedServer(server, name)).length).toBeLessThan(2);
    }),
    { numRuns: 500 },
  );
});
