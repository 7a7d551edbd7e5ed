import { userInfo } from "node:os";
import type { Caller, Policy, RunScope } from "../../core/policy/snapshot.ts";
import type { Settings } from "../../io/settings.ts";

/** The moment that a run, or its campaign, was started in. */
interface RunFreeze {
  seq: number;
  generation: string;
  commit: string | null;
  at: string;
}

/** A campaign is one too, with no role, so that no Grant reaches it. */
export interface Run extends RunScope {
  /** Its own id last, after those of the runs above it. */
  lineage: string[];
  task: string | null;
  freeze: RunFreeze;
}

/** Somebody who has been authenticated. */
export interface Actor extends Caller {
  admin: boolean;
  /** The API key behind it, or behind its dispatcher. */
  keyId: string | undefined;
  run?: Run | undefined;
  /** `OWNER/NAME` from an Issuer's `repositoryClaim`: the only repository that its runs may have. */
  repository?: string | undefined;
  /** For what rests on an Issuer: false once it has expired, or these manifests would not vouch for it. */
  isValidUnder?(policy: Policy): boolean;
}

/** Whose requests and refusals are counted together: a run's children add nothing to its share. */
export function quotaAccountOf({ subject, run }: Actor): string {
  return run ? `run:${run.lineage[0]}` : subject;
}

export function hasAdminGroup({ adminGroups }: Settings, groups: readonly string[]): boolean {
  return groups.some((group) => adminGroups.includes(group));
}

/** The actor behind an API key. */
export function keyActor(
  settings: Settings,
  { id, subject, groups, admin }: { id: string; subject: string; groups: string[]; admin: boolean },
): Actor {
  return { subject, groups, admin: admin || hasAdminGroup(settings, groups), keyId: id };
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
