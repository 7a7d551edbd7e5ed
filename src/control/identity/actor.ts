import { userInfo } from "node:os";
import type { Caller, Policy, RunScope } from "../../core/policy/snapshot.ts";
import type { TokenBasis } from "../../io/postgres/tables/admission.ts";
import type { Settings } from "../../io/settings.ts";

/** The generation that was live when a run, or its campaign, was started. */
interface RunFreeze {
  seq: number;
  generation: string;
  commit: string | null;
  at: string;
}

/** The run that an actor acts in. A campaign is a run too, but has no role, so no Grant applies to it. */
export interface Run extends RunScope {
  /** The ids of the run's ancestors, root first, and then its own. */
  lineage: string[];
  task: string | null;
  freeze: RunFreeze;
}

/** An authenticated principal. */
export interface Actor extends Caller {
  admin: boolean;
  /** The API key or the sign-in that the actor used. For a run, that of its dispatcher. */
  keyId: string | undefined;
  /** Set if the actor has a sign-in's own token, which a client keeps where an agent can read it. */
  signIn?: { claimsVersion: number; resource: string; client: string } | undefined;
  /** Set for a console session, whose cookie only a person's browser has. */
  inConsole?: true;
  run?: Run | undefined;
  /** `OWNER/NAME` from an Issuer's `repositoryClaim`: the only repository for which this actor may start runs. */
  repository?: string | undefined;
  /**
   * Set if the actor was authenticated through an Issuer. Returns false once its JWT or console session has
   * expired, or if the Issuers in `policy` would no longer accept it.
   */
  isValidUnder?(policy: Policy): boolean;
}

/**
 * The name under which limits count an actor's requests and refusals. Child runs count as their root run, so
 * starting children gains nothing.
 */
export function quotaAccountOf({ subject, run }: Actor): string {
  return run ? `run:${run.lineage[0]}` : subject;
}

export function tokenBasisOf({ keyId, run, signIn }: Actor): TokenBasis {
  return { keyId, runId: run?.id, claimsVersion: signIn?.claimsVersion };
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

/** The actor whom an Issuer has vouched for. */
export function issuerActor(settings: Settings, claimant: Omit<Actor, "admin" | "keyId" | "run">): Actor {
  return { ...claimant, admin: hasAdminGroup(settings, claimant.groups), keyId: undefined };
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
