// Renews OAuth tokens. Only the process that has the lease on a token's row renews it, because using a refresh
// token twice can end the whole login. No transaction is open during the request to the authorization server.

import { setTimeout as delay } from "node:timers/promises";
import { Fault, isFault } from "../../../core/fault.ts";
import type { Fetch } from "../../../io/http/fetch.ts";
import type { Issued } from "../../../io/oauth/client.ts";
import {
  leaseTokens,
  readTokens,
  releaseTokens,
  replaceTokens,
  reserveTokens,
  type TokenRow,
} from "../../../io/postgres/tables/oauth-tokens.ts";
import type { Control } from "../../control.ts";
import { asFault, asProblem } from "../../problem.ts";
import { loginProblem, openTokens, type Slot, type Stored, sealTokens } from "./stored.ts";

export interface Current {
  stored: Stored;
  /** Milliseconds for which the token can be used without reading the database again. */
  goodFor: number;
}

export interface Renewal {
  /** An access token that the upstream has rejected. It is renewed even if it has not expired. */
  refused?: string | undefined;
  /**
   * Renew even if it is not due, to test a new client secret. A failure is then thrown, and not recorded for other
   * callers.
   */
  proving?: boolean;
  /**
   * The caller keeps this object between calls. If new tokens could not be saved, `save` retries that before
   * anything else is done.
   */
  unsaved: { save?: () => Promise<void> };
}

const REQUEST_TIME = 20_000;
/** Longer than a request can take, so that a lease expires only if its process has died. */
const LEASE = 30_000;
const PAUSE = 3_000;
const POLL = 50;

async function request({ fetch }: Control, slot: Slot, stored: Stored | undefined): Promise<Issued> {
  const signal = AbortSignal.timeout(REQUEST_TIME);
  const bounded: Fetch = (url, options) => fetch(url, { ...options, signal, timeout: REQUEST_TIME });
  const { clientCredentials, refresh } = await import("../../../io/oauth/grants.ts");
  return stored?.terms && stored.refreshToken
    ? refresh(bounded, slot.client, stored.terms, stored.refreshToken)
    : clientCredentials(bounded, slot.client, slot.headers);
}

async function flush({ unsaved }: Renewal): Promise<void> {
  await unsaved.save?.();
  delete unsaved.save;
}

/**
 * Renews under the lease, and returns whether the row now has new tokens. If not, the row records the problem, or
 * that the login has ended.
 */
async function renew(
  control: Control,
  slot: Slot,
  row: TokenRow,
  stored: Stored | undefined,
  renewal: Renewal,
): Promise<boolean> {
  const { db, keyring } = control;
  let issued: Issued;
  try {
    issued = await request(control, slot, stored);
  } catch (error) {
    if (renewal.proving || !(error instanceof Fault)) {
      await releaseTokens(db, row);
      throw error;
    }
    const problem = asProblem(error);
    if (stored?.terms && isFault(error, "oauth_grant_ended")) await replaceTokens(db, row);
    else await releaseTokens(db, row, { problem, pause: PAUSE });
    return false;
  }
  const kept = stored ?? { login: slot.id };
  renewal.unsaved.save = () => replaceTokens(db, row, sealTokens(keyring, slot, issued, kept));
  await flush(renewal);
  return true;
}

async function rowOf({ db }: Control, { id, connector, client }: Slot): Promise<TokenRow> {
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
 * Returns the record's tokens. If they need renewal, this process renews them or waits for the one that already
 * does.
 */
export async function currentTokens(control: Control, slot: Slot, renewal: Renewal): Promise<Current> {
  await flush(renewal);
  let isRenewed = false;
  for (;;) {
    const row = await rowOf(control, slot);
    const stored = openTokens(control.keyring, row);
    const { expiresIn, renewIn, leased, problem } = row;
    const isUnwanted = renewal.proving || (stored !== undefined && stored.accessToken === renewal.refused);
    const isDue = isUnwanted || (renewIn ?? 1) <= 0;
    const cannotRenew = stored?.terms !== undefined && stored.refreshToken === undefined;
    if (stored && (!isDue || isRenewed || cannotRenew))
      return { stored, goodFor: renewIn ?? expiresIn ?? Infinity };

    // A lease with a problem is the pause after a failed renewal. While the old client secret is rejected, calls
    // keep the row paused, so the test of a new secret ignores the pause.
    if (leased && problem && !renewal.proving) {
      // Renewal begins before the token expires, so during a short outage of the authorization server the old token
      // still works.
      if (stored && !isUnwanted && (expiresIn ?? 0) > 0)
        return { stored, goodFor: Math.min(PAUSE, expiresIn ?? 0) };
      throw asFault(problem);
    }
    if (leased && !problem) await delay(POLL);
    else if (await leaseTokens(control.db, row, LEASE, renewal.proving))
      isRenewed = await renew(control, slot, row, stored, renewal);
  }
}
