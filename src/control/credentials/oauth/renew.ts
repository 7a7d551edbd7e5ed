// One process at a time renews a token, under a lease on its row: a refresh token that is spent twice can
// end the whole login. No transaction is open while the authorization server is asked.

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
  /** Milliseconds for which it can be used without another look. */
  goodFor: number;
}

export interface Renewal {
  /** An access token that the server has refused. */
  refused?: string | undefined;
  /** Renew anyway, to prove a new client secret. A failure then troubles nobody else. */
  proving?: boolean;
  /** Kept by the caller: tokens that could not be written down, and are written before anything else. */
  unsaved: { save?: () => Promise<void> };
}

const REQUEST_TIME = 20_000;
/** Longer than a request can take, so that it only runs out on a process that has died. */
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

/** Gives whether the row now has new tokens. Otherwise it says what went wrong. */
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

/** The slot's tokens, renewed first if they need it, here or by whichever process came first. */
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

    // While the old client secret is refused, calls keep the row paused. That must not keep a new one out.
    if (leased && problem && !renewal.proving) {
      // Renewal begins early, so a short outage of the authorization server fails no call.
      if (stored && !isUnwanted && (expiresIn ?? 0) > 0)
        return { stored, goodFor: Math.min(PAUSE, expiresIn ?? 0) };
      throw asFault(problem);
    }
    if (leased && !problem) await delay(POLL);
    else if (await leaseTokens(control.db, row, LEASE, renewal.proving))
      isRenewed = await renew(control, slot, row, stored, renewal);
  }
}
