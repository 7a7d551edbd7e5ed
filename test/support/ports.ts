import { randomInt } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:net";

/** Below the ports that Linux, macOS and Windows hand out by themselves, so no socket gets one by chance. */
const RANGE = [20_000, 32_000];

const hasBound = (socket) =>
  once(socket, "listening").then(
    () => true,
    () => false,
  );

/**
 * A loopback TCP port for a server that must be told its port, and may restart on it. Until `release`, this process
 * holds the UDP port of the same number, which keeps other tests and other runs from reserving it.
 */
export async function reservePort() {
  for (let attempt = 0; attempt < 100; attempt++) {
    const port = randomInt(...RANGE);
    const lock = createSocket("udp4").bind(port, "127.0.0.1").unref();
    if (await hasBound(lock)) {
      const probe = createServer().listen(port, "127.0.0.1");
      if (await hasBound(probe)) {
        await once(probe.close(), "close");
        return { port, release: () => void lock[Symbol.asyncDispose]() };
      }
    }
    lock.close();
  }
  throw new Error(`There is no free port from ${RANGE.join(" to ")}.`);
}
