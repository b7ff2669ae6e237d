// Proxies on loopback. Whatever host they are asked for, they lead to one port of this machine.
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import net, { type AddressInfo, type Socket } from "node:net";

export interface TestProxy {
  /** `127.0.0.1:PORT` */
  host: string;
  /** Each `HOST:PORT` that it was asked for. */
  targets: string[];
  close(): void;
}

export async function listen(server: net.Server): Promise<{ port: number; close(): void }> {
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => sockets.add(socket.on("error", () => undefined)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  return { port: (server.address() as AddressInfo).port, close };
}

function join(client: NodeJS.ReadWriteStream, port: number): void {
  const onward = net.connect(port, "127.0.0.1").on("error", () => client.end());
  client.on("error", () => onward.destroy());
  client.pipe(onward).pipe(client);
}

/** @param login `USER:PASSWORD`, if it asks for one. */
export async function httpProxy(
  to: number,
  { login, tls }: { login?: string; tls?: https.ServerOptions } = {},
): Promise<TestProxy> {
  const targets: string[] = [];
  const server = tls ? https.createServer(tls) : http.createServer();
  const wanted = login && `Basic ${Buffer.from(login).toString("base64")}`;
  server.on("connect", ({ url, headers }, client) => {
    if (headers["proxy-authorization"] !== wanted) {
      return void client.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
    }
    targets.push(url!);
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    join(client, to);
  });
  server.on("request", (request, response) => {
    const { host, pathname: path } = new URL(request.url!);
    targets.push(host);
    const options = { host: "127.0.0.1", port: to, path, headers: request.headers };
    request.pipe(http.request(options, (answer) => answer.pipe(response)));
  });
  const { port, close } = await listen(server);
  return { host: `127.0.0.1:${port}`, targets, close };
}

/** SOCKS 5 with a user name and password, for clients that leave names to the proxy. */
export async function socksProxy(to: number, login: string): Promise<TestProxy> {
  const targets: string[] = [];
  const server = net.createServer(async (client) => {
    const answerAndRead = async (...bytes: number[]): Promise<Buffer> => {
      client.write(Buffer.from(bytes));
      return (await once(client, "data"))[0];
    };
    await once(client, "data");
    const given = await answerAndRead(5, 2);
    const end = 2 + given[1];
    if (`${given.subarray(2, end)}:${given.subarray(end + 1)}` !== login) {
      return void client.end(Buffer.from([1, 1]));
    }
    const asked = await answerAndRead(1, 0);
    targets.push(`${asked.subarray(5, -2)}:${asked.readUInt16BE(asked.length - 2)}`);
    client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    join(client, to);
  });
  const { port, close } = await listen(server);
  return { host: `127.0.0.1:${port}`, targets, close };
}
