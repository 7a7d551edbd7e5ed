// The embedded database's folders in TOOLGRANT_HOME.
import { chmodSync, mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { Fault, messageOf } from "../../../../core/fault.ts";

export function dataFolder(home: string): string {
  return join(home, "database");
}

export function embeddedName(home: string): string {
  return `the embedded database in ${home}`;
}

export function homeFault(home: string, error: unknown): Fault {
  if (error instanceof Fault) return error;
  return new Fault(
    "store_unavailable",
    `Cannot use ${embeddedName(home)}: ${messageOf(error)}.`,
    "Set TOOLGRANT_HOME to a folder of your own on a local disk with free space, or set TOOLGRANT_DATABASE_URL.",
    { cause: error },
  );
}

/**
 * Creates the folder if need be, and makes sure that only this user can enter it, whatever the modes of its
 * parents. Returns `path`.
 */
export function ensurePrivateFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  const { uid, mode } = statSync(path);
  // Under sudo, root would leave files behind that the owner cannot write.
  if (uid !== process.getuid?.()) throw new Error(`${path} belongs to another user (uid ${uid})`);
  if (mode & 0o077) chmodSync(path, 0o700);
  return path;
}
