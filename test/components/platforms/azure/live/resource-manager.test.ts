import { expect, it } from "vitest";
import { resourceManagerUrl } from "../../../../../components/platforms/azure/live/resource-manager";

it.each([
  [undefined, "management.azure.com"],
  ["AzureCloud", "management.azure.com"],
  ["usgovernment", "management.usgovcloudapi.net"],
  ["AzureChinaCloud", "management.chinacloudapi.cn"],
])("finds the endpoint of the cloud %s", (cloud, host) => {
  expect(resourceManagerUrl(cloud, "").host).toBe(host);
});

it("never picks an endpoint that would get the token of another cloud, or get it in the clear", () => {
  expect(() => resourceManagerUrl("private", "")).toThrow(
    'does not know the Azure cloud "private"',
  );
  expect(() => resourceManagerUrl("public", "http://arm.invalid")).toThrow("not an https URL");
});
