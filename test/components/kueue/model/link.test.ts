import { expect, test } from "vitest";
import { singleContext } from "../../../../lib/model/kubeconfig/write";
import { linkKubeconfig } from "../../../../components/kueue/model/link";

const token = { token: btoa("the-token"), "ca.crt": "Y2x1c3Rlcg==" };
const exec = { apiVersion: "client.authentication.k8s.io/v1", command: "kubelogin" };

function link(cluster: object, parts: object = {}, proxyFor?: () => URL) {
  const admin = singleContext(
    "theirs",
    { server: "https://api.example.com", ...cluster },
    { exec },
  );
  const { clusters, users } = JSON.parse(
    linkKubeconfig({ admin, token, fromThisMachine: false, ...parts }, proxyFor),
  );
  return { cluster: clusters[0].cluster, user: users[0].user };
}

test("a token takes the place of an exec plugin", () => {
  expect(link({ "certificate-authority-data": "b3du" })).toEqual({
    cluster: { server: "https://api.example.com", "certificate-authority-data": "b3du" },
    user: { token: "the-token" },
  });
});

test("the cluster's own authority takes the place of an unverified connection", () => {
  expect(link({ "insecure-skip-tls-verify": true }).cluster).toEqual({
    server: "https://api.example.com",
    "certificate-authority-data": token["ca.crt"],
  });
});

test("this machine's proxy is only for a manager on this machine", () => {
  const proxied = { "proxy-url": "socks5://127.0.0.1:1080" };
  expect(link(proxied).cluster).not.toHaveProperty("proxy-url");
  expect(link(proxied, { fromThisMachine: true }).cluster).toMatchObject(proxied);
});

test("the proxy that the environment names is written down for such a manager", () => {
  const proxyFor = () => new URL("http://127.0.0.1:3128");
  expect(link({}, {}, proxyFor).cluster).not.toHaveProperty("proxy-url");
  expect(link({}, { fromThisMachine: true }, proxyFor).cluster["proxy-url"]).toBe(proxyFor().href);
});
