import { singleFlight } from "../../../concurrency/single-flight.ts";
import type { AccessToken } from "../../../io/mcp/endpoint.ts";
import type { Control } from "../../control.ts";
import { currentTokens, type RenewalOptions } from "./renew.ts";
import type { StoredTokens, TokenRecord } from "./token-record.ts";

/** One process's copy of a token record's access token, so that a call needs no query for it. */
export interface TokenCache {
  /** The cached token. Undefined if there is none, if it is due for renewal, or if the server has rejected it. */
  ready(): AccessToken | undefined;
  /**
   * Reads the token from the database, and renews it if necessary. Concurrent callers share one read.
   * `verifyingSecret` forces a renewal of its own, to test a new client secret.
   */
  load(record: TokenRecord, verifyingSecret: boolean): Promise<AccessToken>;
}

/**
 * How many recent access tokens are scrubbed from results. A server can echo an earlier token of its session, and a
 * call can outlast the token that it was sent with.
 */
const RECENT_TOKENS_KEPT = 4;
/**
 * The least time between two renewals for a rejected token, so that a server which rejects every token does not
 * cause a renewal for each call.
 */
const REJECTION_COOLDOWN = 30_000;

export function createTokenCache(control: Control): TokenCache {
  const unsaved: RenewalOptions["unsaved"] = {};
  let token: AccessToken | undefined;
  let recent: string[] = [];
  let goodUntil = 0;
  let refused: string | undefined;
  let refusedAt = -Infinity;
  let latest: TokenRecord;

  function onRefused(value: string): void {
    if (value !== token?.value || Date.now() - refusedAt < REJECTION_COOLDOWN) return;
    refused = value;
    refusedAt = Date.now();
  }

  function remember(
    { client }: TokenRecord,
    { login, accessToken, refreshToken, terms }: StoredTokens,
  ): AccessToken {
    recent = [...new Set([accessToken, ...recent])].slice(0, RECENT_TOKENS_KEPT);
    const others = [refreshToken, client.clientSecret, terms?.clientSecret].flatMap((one) => one || []);
    const fields = { value: accessToken, secrets: [...recent, ...others].join("\n") };
    // Open sessions read their token from this object, so a refresh updates it in place. A new login gets a new
    // object, since a session belongs to one login.
    token = token?.login === login ? Object.assign(token, fields) : { login, onRefused, ...fields };
    return token;
  }

  async function readToken(record: TokenRecord, verifyingSecret: boolean): Promise<AccessToken> {
    const refusedBefore = refused;
    const { stored, goodFor } = await currentTokens(control, record, { refused, verifyingSecret, unsaved });
    if (refused === refusedBefore) refused = undefined;
    goodUntil = Date.now() + goodFor;
    return remember(record, stored);
  }

  const sharedRead = singleFlight(() => readToken(latest, false));
  return {
    ready: () => (refused === undefined && Date.now() < goodUntil ? token : undefined),
    load(record, verifyingSecret) {
      if (verifyingSecret) return readToken(record, true);
      latest = record;
      return sharedRead();
    },
  };
}
