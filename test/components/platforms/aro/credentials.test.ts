import * as pulumi from "@pulumi/pulumi";
import { afterEach, expect, it, vi } from "vitest";
import { readAroCredentials } from "../../../../components/platforms/aro/credentials";

const section: any = {
  servicePrincipal: {
    clientId: "client",
    objectId: { fromEnv: "TEST_OBJECT_ID" },
    clientSecret: { fromSecret: "aro:secret" },
  },
  resourceProviderObjectId: "provider",
};

afterEach(() => {
  vi.unstubAllEnvs();
  pulumi.runtime.setAllConfig({}, []);
});

it("reads values from the file, from variables and from Pulumi's secrets", () => {
  vi.stubEnv("TEST_OBJECT_ID", "object\n");
  pulumi.runtime.setAllConfig({ "aro:secret": "hunter2" }, ["aro:secret"]);
  expect(readAroCredentials("cluster", section)).toEqual({
    servicePrincipal: { clientId: "client", objectId: "object", clientSecret: "hunter2" },
    resourceProviderObjectId: "provider",
  });
});

it("names all that are missing at once, and takes no secret that is stored in the clear", () => {
  pulumi.runtime.setAllConfig({ "aro:secret": "hunter2" }, []);
  expect(() => readAroCredentials("cluster", section)).toThrow(
    /TEST_OBJECT_ID is empty.*\n.*config set --secret aro:secret$/,
  );
});
