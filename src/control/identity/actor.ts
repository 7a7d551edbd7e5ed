import { userInfo } from "node:os";
import type { Caller } from "../../core/policy/snapshot.ts";

/** Somebody who has been authenticated. */
export interface Actor extends Caller {
  admin: boolean;
  /** The API key behind it. The local administrator has none. */
  keyId: string | undefined;
}

function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run as a user id that has no name.
    return String(process.getuid?.());
  }
}

/** Whoever can open the database is an administrator. */
export function localAdmin(): Actor {
  return { subject: `local:${userName()}`, groups: [], admin: true, keyId: undefined };
}
