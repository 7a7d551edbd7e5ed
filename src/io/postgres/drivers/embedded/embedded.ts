// The driver for the embedded database. Only one process, the holder of the lock (lock.ts), may open its
// files. Any other process waits for the lock, or sends its statements to the holder if the holder shares
// (share.ts).
import { Socket } from "node:net";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { Fault } from "../../../../core/fault.ts";
import type { Driver, DriverSession } from "../driver.ts";
import { storeUnavailable } from "../faults.ts";
import { embeddedName, ensurePrivateFolder, homeFault } from "./home.ts";
import { localDriver } from "./local.ts";
import { type DatabaseLock, tryLock } from "./lock.ts";
import { openPglite } from "./pglite.ts";
import { joinSession, serveSession } from "./share.ts";
import { connectSocket } from "./sockets.ts";

export interface EmbeddedOptions {
  /** Serve the database to other commands, instead of making them wait. For long-running commands. */
  share?: boolean;
  /**
   * Fail if a server has the database open, instead of going through it. The caller would miss its later
   * writes.
   */
  exclusive?: boolean;
  /** Called at most once, when another command keeps this one waiting. */
  onWait?(text: string): void;
  /** How long to wait for the other command. Default a minute. */
  waitMs?: number;
}

const WAIT_NOTICE_MS = 1_000;
const RETRY_MS = 100;

/** This process has the database open, or reaches it through the socket of the one that has. */
type DatabaseRoute = { kind: "held"; driver: Driver; lock: DatabaseLock } | { kind: "shared"; link: string };

/**
 * Opens the database in `home`. If it is reached through another process and that process stops, the next
 * query connects to the new holder, or takes the lock itself.
 */
export async function openEmbedded(home: string, options: EmbeddedOptions = {}): Promise<Driver> {
  const name = embeddedName(home);
  const closed = new AbortController();
  const sockets = new Set<Socket>();
  let route = await findRoute(home, options, closed.signal);
  let searching: Promise<void> | undefined;
  let closing: Promise<void> | undefined;

  const search = async (): Promise<void> => {
    try {
      route = await findRoute(home, { ...options, onWait: undefined }, closed.signal);
    } finally {
      searching = undefined;
    }
  };
  const joinHolder = async (link: string): Promise<DriverSession | undefined> => {
    const socket = await connectSocket(link).catch(() => undefined);
    if (!(socket instanceof Socket)) return undefined;
    sockets.add(socket.once("close", () => sockets.delete(socket)));
    return joinSession(closed.signal.aborted ? socket.destroy() : socket, name);
  };
  const close = async (): Promise<void> => {
    closed.abort();
    for (const socket of sockets) socket.destroy();
    await searching?.catch(() => {});
    // Close the database before releasing the lock: another process may open the files as soon as the socket
    // closes.
    if (route.kind === "held") await route.driver.close().finally(route.lock.release);
  };

  return {
    name,
    async acquire() {
      while (!closed.signal.aborted) {
        const tried = route;
        if (tried.kind === "held") return tried.driver.acquire();
        const session = await joinHolder(tried.link);
        if (session) return session;
        if (route !== tried || closed.signal.aborted) continue;
        searching ??= search();
        await searching;
      }
      throw storeUnavailable(name, "it has been closed");
    },
    close: () => (closing ??= close()),
  };
}

async function findRoute(
  home: string,
  options: EmbeddedOptions,
  closed: AbortSignal,
): Promise<DatabaseRoute> {
  const { share = false, onWait, waitMs = 60_000 } = options;
  let holder = "another process";
  let waiting: Socket | undefined;
  let expired = false;
  const stopWaiting = (): void => {
    expired = true;
    waiting?.destroy();
  };
  const notice = setTimeout(
    () => onWait?.(`Waiting for ${holder}, which has the embedded database open.`),
    WAIT_NOTICE_MS,
  );
  const deadline = setTimeout(stopWaiting, waitMs);
  closed.addEventListener("abort", stopWaiting);
  try {
    while (!expired) {
      const attempt = await tryLock(ensurePrivateFolder(join(home, "lock")));
      if (attempt.kind === "held") {
        clearTimeout(notice);
        return await openAsHolder(home, attempt.lock, share);
      }
      if (attempt.pid) holder = `process ${attempt.pid}`;
      waiting = attempt.socket;
      if (!waiting || expired) await delay(RETRY_MS);
      else if (await joinSession(waiting, embeddedName(home))) {
        if (!options.exclusive) return { kind: "shared", link: attempt.link };
        throw new Fault(
          "store_in_use",
          `A server, ${holder}, has ${embeddedName(home)} open.`,
          "Stop it first.",
        );
      }
    }
  } catch (error) {
    throw homeFault(home, error);
  } finally {
    clearTimeout(notice);
    clearTimeout(deadline);
    closed.removeEventListener("abort", stopWaiting);
    waiting?.destroy();
  }
  throw new Fault(
    "store_unavailable",
    `Gave up waiting for ${holder}, which has ${embeddedName(home)} open.`,
    "Let it finish, resume it if it is suspended, or stop it. Do not remove the lock folder while it runs.",
  );
}

async function openAsHolder(home: string, lock: DatabaseLock, share: boolean): Promise<DatabaseRoute> {
  try {
    const driver = localDriver(await openPglite(home), embeddedName(home));
    if (share) lock.accept((socket) => void serveSession(driver, socket).catch(() => socket.destroy()));
    return { kind: "held", driver, lock };
  } catch (error) {
    lock.release();
    throw error;
  }
}
