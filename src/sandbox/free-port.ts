import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";

/** Any free port, or `wanted`. It throws if that one is taken. */
export async function freePort(wanted = 0): Promise<number> {
  const server = createServer().listen(wanted, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
