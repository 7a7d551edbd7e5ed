// Builds the actor of a sign-in's access token.
import type { TokenCaller } from "../../../core/policy/claims.ts";
import type { Policy } from "../../../core/policy/snapshot.ts";
import type { FoundToken } from "../../../io/postgres/tables/sign-ins.ts";
import type { Control } from "../../control.ts";
import type { Actor } from "../actor.ts";
import { claimantActor } from "../claimant.ts";
import { acceptSignIn } from "./validity.ts";

/** Returns undefined unless the token is a good access token. Admission finds out if its sign-in ends later. */
export async function signInActor(
  control: Control,
  found: FoundToken | undefined,
): Promise<Actor | undefined> {
  if (found?.kind !== "access" || found.signIn.state !== "active") return undefined;
  const { signIn } = found;
  const { policy } = await control.states.current();
  const accepted = acceptSignIn(policy, signIn);
  const expiresAt =
    typeof accepted === "string" ? 0 : Math.min(Date.now() + (found.timeLeft ?? 0), accepted.endsAt);
  const claimantUnder = (other: Policy): TokenCaller | string => {
    const now = acceptSignIn(other, signIn);
    if (typeof now === "string") return now;
    return now.endsAt < expiresAt ? "the sign-in has been shortened" : now.claimant;
  };
  const actor = claimantActor(control.settings, policy, claimantUnder, expiresAt);
  if (typeof actor === "string" || expiresAt <= Date.now()) return undefined;
  const { id, claimsVersion, request } = signIn;
  return {
    ...actor,
    keyId: id,
    signIn: { claimsVersion, resource: request.resource, client: request.client.name },
  };
}
