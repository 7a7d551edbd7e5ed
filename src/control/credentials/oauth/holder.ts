import { singleFlight } from "../../../concurrency/single-flight.ts";
import type { AccessToken } from "../../../io/mcp/endpoint.ts";
import type { Control } from "../../control.ts";
import { currentTokens, type Renewal } from "./renew.ts";
import type { Slot, Stored } from "./stored.ts";

/** One process's copy of a slot's access token, so that a call needs no query for it. */
export interface Holder {
  /** The token, unless it is due for renewal or was refused. */
  ready(): AccessToken | undefined;
  /** Looks at the database, and renews if need be. Callers share one look. */
  load(slot: Slot, proving: boolean): Promise<AccessToken>;
}

/** A server can repeat an earlier token of a session, and a call can outlast the one that it was sent with. */
const REMEMBERED = 4;
/** A server that refuses every token must not cause a renewal for each call. */
const REFUSAL_PAUSE = 30_000;

export function createHolder(control: Control): Holder {
  const unsaved: Renewal["unsaved"] = {};
  let token: AccessToken | undefined;
  let recent: string[] = [];
  let goodUntil = 0;
  let refused: string | undefined;
  let refusedAt = -Infinity;
  let latest: Slot;

  function onRefused(value: string): void {
    if (value !== token?.value || Date.now() - refusedAt < REFUSAL_PAUSE) return;
    refused = value;
    refusedAt = Date.now();
  }

  function keep({ client }: Slot, { login, accessToken, refreshToken, terms }: Stored): AccessToken {
    recent = [...new Set([accessToken, ...recent])].slice(0, REMEMBERED);
    const others = [refreshToken, client.clientSecret, terms?.clientSecret].flatMap((one) => one || []);
    const fields = { value: accessToken, secrets: [...recent, ...others].join("\n") };
    // Sessions read the token from this object, and belong to one login.
    token = token?.login === login ? Object.assign(token, fields) : { login, onRefused, ...fields };
    return token;
  }

  async function look(slot: Slot, proving: boolean): Promise<AccessToken> {
    const asked = refused;
    const { stored, goodFor } = await currentTokens(control, slot, { refused, proving, unsaved });
    if (refused === asked) refused = undefined;
    goodUntil = Date.now() + goodFor;
    return keep(slot, stored);
  }

  const sharedLook = singleFlight(() => look(latest, false));
  return {
    ready: () => (refused === undefined && Date.now() < goodUntil ? token : undefined),
    load(slot, proving) {
      if (proving) return look(slot, true);
      latest = slot;
      return sharedLook();
    },
  };
}
