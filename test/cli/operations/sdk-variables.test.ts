import os from "node:os";
import { execa } from "execa";
import { expect, test } from "vitest";
import { sdkVariables } from "../../../cli/operations/sdk-variables";
import { packageRoot } from "../../../lib/host/folders";

test("an ordinary machine needs none", () => {
  expect(sdkVariables({ root: packageRoot(), userEnv: {} })).toEqual({});
});

test("gRPC's exceptions to a proxy keep the user's own", () => {
  const userEnv = { http_proxy: "http://127.0.0.1:1", no_proxy: "localhost,.corp" };
  expect(sdkVariables({ root: packageRoot(), userEnv })).toEqual({
    no_grpc_proxy: "localhost,.corp,127.0.0.1",
  });
});

test("the SDK is found from a project that does not have it, as with pnpm", async () => {
  const root = os.tmpdir();
  const find = (env: Record<string, string>) =>
    execa(process.execPath, ["-p", 'require.resolve("@pulumi/pulumi/cmd/run")'], {
      cwd: root,
      env,
      extendEnv: false,
    });
  await expect(find({})).rejects.toThrow("Cannot find module");
  expect((await find(sdkVariables({ root, userEnv: {} }))).stdout).toMatch(/run.index\.js$/);
});
