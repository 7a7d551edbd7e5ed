import { randomBytes } from "node:crypto";
import { readdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { createServer, Socket } from "node:net";
import { join } from "node:path";
import { codeOf } from "../../../../core/fault.ts";
import { dial, listenAt } from "./sockets.ts";

/*
 * Two processes in one data directory destroy it, so this lock is never broken on age. The folder holds
 * numbered symlinks, each to a socket that was listening before its link appeared. The highest is the holder,
 * and is never removed. Only when the kernel says that nobody listens there may the next number be taken.
 */

export interface Lock {
  /** Hands over every connection, past and future. Until then they wait. */
  accept(handle: (socket: Socket) => void): void;
  release(): void;
}

export type Attempt =
  | { kind: "held"; lock: Lock }
  /** `socket` is missing when the holder's queue of connections is full. */
  | { kind: "taken"; link: string; pid: number | undefined; socket: Socket | undefined };

export async function tryLock(folder: string): Promise<Attempt> {
  for (;;) {
    const number = highest(folder);
    const link = join(folder, String(number));
    const pid = pidAt(link);
    const reached = await dial(link);
    if (reached instanceof Socket) return { kind: "taken", link, pid, socket: reached };
    if (!provesDeath(reached, pid)) return { kind: "taken", link, pid, socket: undefined };
    const lock = await claim(folder, number + 1);
    if (lock) return { kind: "held", lock };
  }
}

function highest(folder: string): number {
  return readdirSync(folder).reduce(
    (top, name) => (/^\d+$/.test(name) ? Math.max(top, Number(name)) : top),
    0,
  );
}

function pidAt(link: string): number | undefined {
  try {
    return Number.parseInt(readlinkSync(link), 10) || undefined;
  } catch {
    return undefined;
  }
}

function provesDeath(error: Error, pid: number | undefined): boolean {
  const code = codeOf(error);
  if (code === "ENOENT") return true;
  if (code === "EAGAIN" || code === "ECONNRESET") return false;
  if (code !== "ECONNREFUSED") throw error;
  // Outside Linux, a live socket with a full queue refuses connections too.
  return process.platform === "linux" || pid === undefined || !isRunning(pid);
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

async function claim(folder: string, number: number): Promise<Lock | undefined> {
  const name = `${process.pid}-${randomBytes(6).toString("hex")}`;
  const lock = listener(join(folder, name));
  try {
    await lock.listening;
    symlinkSync(name, join(folder, String(number)));
    // While this process was paused, its number may have been used, passed and cleared away.
    if (highest(folder) === number) {
      for (const stale of readdirSync(folder))
        if (stale !== name && stale !== String(number)) rmSync(join(folder, stale), { force: true });
      return lock;
    }
  } catch (error) {
    // ENOENT: the winner has cleared this socket away already.
    if (codeOf(error) !== "EEXIST" && codeOf(error) !== "ENOENT") {
      lock.release();
      throw error;
    }
  }
  lock.release();
  return undefined;
}

function listener(path: string): Lock & { listening: Promise<void> } {
  const sockets = new Set<Socket>();
  let handle: ((socket: Socket) => void) | undefined;
  const server = createServer((socket) => {
    sockets.add(socket);
    socket.on("error", () => {}).on("close", () => sockets.delete(socket));
    handle?.(socket);
  });
  return {
    // A connection that cannot be accepted is the caller's failure, not the holder's.
    listening: listenAt(
      server.on("error", () => {}),
      path,
    ),
    accept(handler) {
      handle = handler;
      for (const socket of sockets) handler(socket);
    },
    release() {
      server.close();
      rmSync(path, { force: true });
      for (const socket of sockets) socket.destroy();
    },
  };
}
