import { randomBytes } from "node:crypto";
import { readdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { createServer, Socket } from "node:net";
import { join } from "node:path";
import { codeOf } from "../../../../core/fault.ts";
import { connectSocket, listenAt } from "./sockets.ts";

/*
 * The lock on the embedded database. Two processes in one data directory destroy it, so the lock is never
 * taken over because of its age, but only when its holder is known to have gone.
 *
 * The lock folder holds numbered symlinks. Each points to a Unix socket that was already listening when the
 * link was made. The link with the highest number belongs to the holder, and is never removed. A process may
 * create the next number only when the kernel reports that nobody listens on that socket.
 */

export interface DatabaseLock {
  /** Passes each connection to the lock's socket to `handle`, including those that are already waiting. */
  accept(handle: (socket: Socket) => void): void;
  release(): void;
}

export type LockAttempt =
  | { kind: "held"; lock: DatabaseLock }
  /** `socket` is missing when the holder's queue of connections is full. */
  | { kind: "taken"; link: string; pid: number | undefined; socket: Socket | undefined };

export async function tryLock(folder: string): Promise<LockAttempt> {
  for (;;) {
    const number = highestNumber(folder);
    const link = join(folder, String(number));
    const pid = pidAt(link);
    const reached = await connectSocket(link);
    if (reached instanceof Socket) return { kind: "taken", link, pid, socket: reached };
    if (!provesHolderGone(reached, pid)) return { kind: "taken", link, pid, socket: undefined };
    const lock = await claim(folder, number + 1);
    if (lock) return { kind: "held", lock };
  }
}

function highestNumber(folder: string): number {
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

function provesHolderGone(error: Error, pid: number | undefined): boolean {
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

async function claim(folder: string, number: number): Promise<DatabaseLock | undefined> {
  const name = `${process.pid}-${randomBytes(6).toString("hex")}`;
  const lock = createLockSocket(join(folder, name));
  try {
    await lock.listening;
    symlinkSync(name, join(folder, String(number)));
    // Check again. While this process was paused, others may have taken this number, moved on to a higher one
    // and deleted this link, in which case creating it again has won nothing.
    if (highestNumber(folder) === number) {
      for (const stale of readdirSync(folder))
        if (stale !== name && stale !== String(number)) rmSync(join(folder, stale), { force: true });
      return lock;
    }
  } catch (error) {
    // Both codes mean that another process won. EEXIST: it made the link first. ENOENT: it has already
    // deleted this process's socket.
    if (codeOf(error) !== "EEXIST" && codeOf(error) !== "ENOENT") {
      lock.release();
      throw error;
    }
  }
  lock.release();
  return undefined;
}

function createLockSocket(path: string): DatabaseLock & { listening: Promise<void> } {
  const sockets = new Set<Socket>();
  let handle: ((socket: Socket) => void) | undefined;
  const server = createServer((socket) => {
    sockets.add(socket);
    socket.on("error", () => {}).on("close", () => sockets.delete(socket));
    handle?.(socket);
  });
  return {
    // Ignore errors in accepting a connection: the connecting process fails, and the holder carries on.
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
