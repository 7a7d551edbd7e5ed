import { isDeepStrictEqual } from "node:util";
import { LRUCache } from "lru-cache";
import { memoize } from "../../core/memoize.ts";
import { claimantOf, issuersAt } from "../../core/policy/claims.ts";
import type { Policy } from "../../core/policy/snapshot.ts";
import { quoted } from "../../core/text/inert.ts";
import type { Log } from "../../io/log.ts";
import { type IssuerKeys, watchKeys } from "../../io/oidc/keys.ts";
import { claimedIssuer, type Verified, verifyToken } from "../../io/oidc/verify.ts";
import type { Control } from "../control.ts";
import type { Actor } from "./actor.ts";
import { hasAdminGroup } from "./admins.ts";
import { hashToken } from "./tokens.ts";

const LOGGED_A_MINUTE = 30;

/** `resource` is the public URL that the token was sent to. */
export type IdentifyJwt = (token: string, resource?: string) => Promise<Actor | undefined>;

interface Known {
  actor: Actor;
  verified: Verified;
  issuerKeys: IssuerKeys;
}

/** For the operator. Only what an issuer has signed is given as a subject. */
interface Rejected {
  reason: string;
  issuer?: string;
  sub?: string;
}

/** Anybody can send a token, so each complaint is logged once a minute, and only so many. */
function rejectionLog(log: Log): (rejected: Rejected) => void {
  const logged = new Set<string>();
  return (rejected) => {
    const line = JSON.stringify(rejected);
    if (logged.has(line) || logged.size >= LOGGED_A_MINUTE) return;
    logged.add(line);
    setTimeout(() => logged.delete(line), 60_000).unref();
    const { reason, ...about } = rejected;
    log.warn(about, `A token was refused: ${reason}.`);
  };
}

export function createJwtIdentifier({ fetch, states, settings }: Control, log: Log): IdentifyJwt {
  // Bounded by the tokens' own length, since one with many groups is ten times the size of another.
  const known = new LRUCache<string, Known>({ maxSize: 16_000_000 });
  const keysByUrl = new Map<string, IssuerKeys>();
  const logRejection = rejectionLog(log);

  function actorOf(policy: Policy, { claims, expiresAt }: Verified, resource?: string): Actor | string {
    const claimant = claimantOf(policy, claims, resource);
    if (typeof claimant === "string") return claimant;
    const isSameUnder = memoize((other: Policy) =>
      isDeepStrictEqual(claimantOf(other, claims, resource), claimant),
    );
    return {
      ...claimant,
      admin: hasAdminGroup(settings, claimant.groups),
      keyId: undefined,
      holdsUnder: (other) => Date.now() < expiresAt && isSameUnder(other),
    };
  }

  /** Keys are fetched only from the url of an Issuer, never from anywhere that a token names. */
  async function recognise(policy: Policy, token: string, resource?: string): Promise<Known | Rejected> {
    const claimed = claimedIssuer(token);
    if (claimed === undefined) return { reason: "it is neither an API key nor a JWT with an issuer" };
    const issuer = issuersAt(policy, claimed)[0]?.spec.url;
    if (issuer === undefined) return { reason: `no Issuer has the url ${quoted(claimed)}` };
    const issuerKeys = keysByUrl.get(issuer) ?? watchKeys(fetch, issuer, log);
    keysByUrl.set(issuer, issuerKeys);
    const verified = await verifyToken(token, issuerKeys);
    if (typeof verified === "string") return { reason: verified, issuer };
    const actor = actorOf(policy, verified, resource);
    if (typeof actor !== "string") return { actor, verified, issuerKeys };
    return { reason: actor, issuer, sub: String(verified.claims.sub).slice(0, 256) };
  }

  return async (token, resource) => {
    const key = `${hashToken(token)} ${resource}`;
    const { policy } = await states.cached();
    const seen = known.get(key);
    if (seen?.actor.holdsUnder?.(policy) && (await seen.issuerKeys.current()) === seen.verified.keys) {
      return seen.actor;
    }
    known.delete(key);
    // An Issuer may have been applied since the state was cached.
    const found = await recognise((await states.current()).policy, token, resource);
    if ("reason" in found) return void logRejection(found);
    known.set(key, found, { size: token.length });
    return found.actor;
  };
}
