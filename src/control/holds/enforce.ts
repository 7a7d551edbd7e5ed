// Enforces holds on operations. Holds on tool calls are enforced by `decide`.

import { Fault } from "../../core/fault.ts";
import { callerHoldTargets } from "../../core/policy/holds.ts";
import { quoted } from "../../core/text/escape.ts";
import type { Control } from "../control.ts";
import type { Actor } from "../identity/actor.ts";
import type { LiveState } from "../state/live.ts";

export function assertNotHeld({ holds }: Pick<LiveState, "holds">, targets: string[]): void {
  const held = targets.find((target) => holds.has(target));
  if (held === undefined) return;
  throw new Fault(
    "forbidden",
    `There is a hold on ${quoted(held)}.`,
    "An administrator who is not held can restore it.",
  );
}

/**
 * The targets on which a hold would lock the actor out. The local administrator, who opens the database with no token,
 * has none, and so can always restore access.
 */
export function lockoutTargets(actor: Actor): string[] {
  const hasToken = (actor.run ?? actor.keyId ?? actor.issuer) !== undefined;
  return hasToken ? callerHoldTargets(actor) : [];
}

/**
 * Throws if there is a hold on the actor. That applies to every operation, or a held administrator could end its
 * own hold.
 */
export async function assertActorNotHeld({ states }: Control, actor: Actor): Promise<void> {
  const targets = lockoutTargets(actor);
  if (targets.length > 0) assertNotHeld(await states.current(), targets);
}
