// Renews OAuth tokens. Only the process that has the lease on a token's row renews it, because using a refresh
// token twice can end the whole login. No transaction is open during the request to the authorization server.

import { setTimeout as delay } from "node:timers/promises";
import { Fault, isFault } from "../../../core/fault.ts";
import { asFault, asProblem } from "../../../core/status/problem.ts";
import type { GuardedFetch } from "../../../io/http/fetch.ts";
import type { IssuedTokens } from "../../../io/oauth/client.ts";
import {
  leaseTokens,
  readTokens,
  releaseTokens,
  replaceTokens,
  reserveTokens,
  type TokenRow,
} from "../../../io/postgres/tables/oauth-tokens.ts";
import type { Control } from "../../control.ts";
import {
  decryptTokens,
  encryptTokens,
  loginProblem,
  type StoredTokens,
  type TokenRecord,
  timeLeft,
} from "./token-record.ts";

export interface CurrentTokens {
  stored: StoredTokens;
  /** Milliseconds for which the token can be used without reading the database again. */
  goodFor: number;
}

export interface RenewalOptions {
  /** An access token that the upstream has rejected. It is renewed even if it has not expired. */
  refused?: string | undefined;
  /**
   * Renew even if it is not due, to test a new client secret. A failure is then thrown, and not recorded for other
   * callers.
   */
  verifyingSecret?: boolean;
  /**
   * The caller keeps this object between calls. If new tokens could not be saved, `save` retries that before
   * anything else is done.
   */
  unsaved: { save?: () => Promise<void> };
}

const REQUEST_TIMEOUT = 20_000;
/** Longer than a request can take, so that a lease expires only if its process has died. */
const LEASE_DURATION = 30_000;
/** Long enough for most renewals to end. */
const MIN_LEASE_WAIT = 2_000;
const RETRY_PAUSE = 3_000;
const POLL_INTERVAL = 50;

async function requestTokens(
  { fetch }: Control,
  record: TokenRecord,
  stored: StoredTokens | undefined,
): Promise<IssuedTokens> {
  const signal = AbortSignal.timeout(REQUEST_TIMEOUT);
  const bounded: GuardedFetch = (url, options) =>
    fetch(url, { ...options, signal, timeout: REQUEST_TIMEOUT });
  const { clientCredentials, refreshTokens: refresh } = await import("../../../io/oauth/token-requests.ts");
  return stored?.terms && stored.refreshToken
    ? refresh(bounded, record.client, stored.terms, stored.refreshToken)
    : clientCredentials(bounded, record.client, record.headers);
}

async function savePending({ unsaved }: RenewalOptions): Promise<void> {
  await unsaved.save?.();
  delete unsaved.save;
}

/**
 * Renews under the lease, and returns whether the row now has new tokens. If not, the row records the problem, or
 * that the login has ended.
 */
async function renew(
  control: Control,
  record: TokenRecord,
  row: TokenRow,
  stored: StoredTokens | undefined,
  renewal: RenewalOptions,
): Promise<boolean> {
  const { db, keyring } = control;
  let issued: IssuedTokens;
  try {
    issued = await requestTokens(control, record, stored);
  } catch (error) {
    if (renewal.verifyingSecret || !(error instanceof Fault)) {
      await releaseTokens(db, row);
      throw error;
    }
    const problem = asProblem(error);
    if (stored?.terms && isFault(error, "oauth_grant_ended")) await replaceTokens(db, row);
    else await releaseTokens(db, row, { problem, pause: RETRY_PAUSE });
    return false;
  }
  const kept = stored ?? { login: record.id };
  renewal.unsaved.save = () => replaceTokens(db, row, encryptTokens(keyring, record, issued, kept));
  await savePending(renewal);
  return true;
}

async function readOrCreateRow({ db }: Control, { id, connector, client }: TokenRecord): Promise<TokenRow> {
  let [row] = await readTokens(db, id);
  if (client.flow === "authorization_code") {
    const problem = loginProblem(connector, row);
    if (problem) throw problem;
  } else if (row === undefined) {
    await reserveTokens(db, id);
    [row] = await readTokens(db, id);
  }
  if (row) return row;
  throw new Fault(
    "oauth_failed",
    `The credential of ${connector} has been erased.`,
    "See `toolgrant status`.",
  );
}

/**
 * Returns a function that says whether to go on waiting for another process's renewal. A lease is timed by this
 * process from when it first sees it, since the database's clock can step. So a lease from the future lasts no longer
 * than any other, and one that only looks expired still gets time to end.
 */
function watchLease(): (row: TokenRow) => boolean {
  let watched: string | null = null;
  let deadline = 0;
  return ({ leased, leasedUntil, leaseEndsIn }) => {
    if (!leased) return false;
    if (leasedUntil !== watched) {
      watched = leasedUntil;
      deadline = performance.now() + Math.min(Math.max(leaseEndsIn ?? 0, MIN_LEASE_WAIT), LEASE_DURATION);
    }
    return performance.now() < deadline;
  };
}

/** A pause with more time left than a pause lasts began before the clock stepped back, and is over. */
function isPaused({ leaseEndsIn }: TokenRow): boolean {
  return leaseEndsIn !== null && leaseEndsIn > 0 && leaseEndsIn <= RETRY_PAUSE;
}

/**
 * Returns the record's tokens. If they need renewal, this process renews them or waits for the one that already
 * does.
 */
export async function currentTokens(
  control: Control,
  record: TokenRecord,
  renewal: RenewalOptions,
): Promise<CurrentTokens> {
  await savePending(renewal);
  const isLeased = watchLease();
  let isRenewed = false;
  for (;;) {
    const row = await readOrCreateRow(control, record);
    const stored = decryptTokens(control.keyring, row);
    const { expiresIn, renewIn } = timeLeft(row, stored);
    const mustReplace =
      renewal.verifyingSecret || (stored !== undefined && stored.accessToken === renewal.refused);
    const isDue = mustReplace || (renewIn ?? 1) <= 0;
    const cannotRenew = stored?.terms !== undefined && stored.refreshToken === undefined;
    if (stored && (!isDue || isRenewed || cannotRenew))
      return { stored, goodFor: renewIn ?? expiresIn ?? Infinity };

    // A lease with a problem is the pause after a failed renewal. While the old client secret is rejected, calls
    // keep the row paused, so the test of a new secret ignores the pause.
    if (row.problem && isPaused(row) && !renewal.verifyingSecret) {
      // Renewal begins before the token expires, so during a short outage of the authorization server the old token
      // still works.
      if (stored && !mustReplace && (expiresIn ?? 0) > 0)
        return { stored, goodFor: Math.min(RETRY_PAUSE, expiresIn ?? 0) };
      throw asFault(row.problem);
    }
    if (isLeased(row)) await delay(POLL_INTERVAL);
    else if (await leaseTokens(control.db, row, LEASE_DURATION))
      isRenewed = await renew(control, record, row, stored, renewal);
  }
}
