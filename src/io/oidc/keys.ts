// A cache of the signing keys (JWKS) that an Issuer publishes.
import { createLocalJWKSet } from "jose";
import type { GuardedFetch } from "../http/fetch.ts";
import type { Log } from "../log.ts";
import { fetchKeys } from "./discovery.ts";

/**
 * It stays the same object while the issuer publishes the same keys, so `===` tells whether they have
 * changed.
 */
export type KeySet = ReturnType<typeof createLocalJWKSet>;

const MINUTE = 60_000;
/** Keys older than this are fetched again in the background, while the caller goes on with them. */
const BACKGROUND_REFRESH_AGE = 5 * MINUTE;
/**
 * With keys older than this, the caller waits for the fetch. So a withdrawn key is trusted no longer than
 * this, as long as the issuer can be reached.
 */
const MAX_AGE = 10 * MINUTE;
/** While the issuer is down, cached keys are trusted until they are this old. */
const MAX_AGE_IN_OUTAGE = 6 * 60 * MINUTE;
/**
 * The pause between fetches after a failure or an unknown key, so that a flood of bad tokens does not become
 * a flood of requests to the issuer.
 */
const COOLDOWN_MS = 10_000;

/**
 * The signing keys of one issuer. Both methods resolve to undefined if no keys can be trusted; the log says
 * why.
 */
export interface IssuerKeys {
  current(): Promise<KeySet | undefined>;
  /**
   * Fetches the keys again, unless in a cooldown. Call it for a token that none of the current keys has
   * signed.
   */
  refetch(): Promise<KeySet | undefined>;
}

export function createIssuerKeys(fetch: GuardedFetch, url: string, log: Log): IssuerKeys {
  let cached: { keys: KeySet; text: string; at: number } | undefined;
  let loading: Promise<void> | undefined;
  let isDown = false;
  let cooldownUntil = 0;
  const age = (): number => performance.now() - (cached?.at ?? -Infinity);
  const trusted = (): KeySet | undefined => (age() < MAX_AGE_IN_OUTAGE ? cached?.keys : undefined);

  async function load(): Promise<void> {
    try {
      const keys = await fetchKeys(fetch, url);
      const text = JSON.stringify(keys);
      cached = {
        keys: cached?.text === text ? cached.keys : createLocalJWKSet({ keys }),
        text,
        at: performance.now(),
      };
      isDown = false;
    } catch (error) {
      isDown = true;
      cooldownUntil = performance.now() + COOLDOWN_MS;
      log.warn(
        { issuer: url, error, usingKnownKeys: Boolean(trusted()) },
        "An issuer's keys could not be fetched.",
      );
    }
  }

  function reload(): Promise<void> | undefined {
    if (performance.now() < cooldownUntil) return loading;
    loading ??= load().finally(() => {
      loading = undefined;
    });
    return loading;
  }

  return {
    async current() {
      const reloaded = age() < BACKGROUND_REFRESH_AGE ? undefined : reload();
      // If the issuer is known to be down and the cached keys are still trusted, do not wait for it.
      if (age() >= (isDown ? MAX_AGE_IN_OUTAGE : MAX_AGE)) await reloaded;
      return trusted();
    },
    async refetch() {
      const reloaded = reload();
      if (reloaded) cooldownUntil = performance.now() + COOLDOWN_MS;
      await reloaded;
      return trusted();
    },
  };
}
