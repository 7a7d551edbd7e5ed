// The OAuth authorization code flow, in which a person signs a Connector in to its server.

import { randomUUID } from "node:crypto";
import { Fault, isFault } from "../../../core/fault.ts";
import type { Pending } from "../../../io/oauth/authorize.ts";
import { recordAct } from "../../../io/postgres/tables/acts.ts";
import { bumpConnections, lockConnections } from "../../../io/postgres/tables/credentials.ts";
import { saveLogin } from "../../../io/postgres/tables/oauth-tokens.ts";
import { askForDiscovery } from "../../../io/postgres/tables/observations.ts";
import type { Control } from "../../control.ts";
import { type Slot, sealTokens } from "./stored.ts";

export interface LoginStart {
  authorizationUrl: string;
  scopes: string[];
  /**
   * The state of the login in progress. It is encrypted, so any toolgrant server can finish the login, and the
   * client that carries it learns nothing.
   */
  ticket: string;
}

export interface Login {
  connector: string;
  issuer: string;
  /** Without a refresh token, the login ends with its access token. */
  renewable: boolean;
  expiresAt: string | null;
}

export const LOGIN_TIME = 10 * 60_000;

function ticketContext({ id }: Slot, by: string): string {
  return `login ${id} ${by}`;
}

export async function startLogin(
  { fetch, keyring }: Control,
  slot: Slot,
  by: string,
  redirectUri: string,
): Promise<LoginStart> {
  const { beginAuthorization } = await import("../../../io/oauth/authorize.ts");
  const { pending, ...shown } = await beginAuthorization(fetch, slot.client, slot.headers, redirectUri);
  const held = JSON.stringify({ pending, until: Date.now() + LOGIN_TIME });
  return { ...shown, ticket: keyring.seal(held, ticketContext(slot, by)) };
}

function pendingOf({ keyring }: Control, slot: Slot, by: string, ticket: string): Pending {
  try {
    const held: { pending: Pending; until: number } = JSON.parse(
      keyring.unseal(ticket, ticketContext(slot, by)),
    );
    if (Date.now() < held.until) return held.pending;
  } catch (error) {
    if (!isFault(error, "keyring_unavailable")) throw error;
  }
  throw new Fault(
    "invalid_input",
    "This login was begun too long ago, by somebody else, or before the Connector changed.",
    `Run \`toolgrant login ${slot.connector}\` again.`,
  );
}

/** Exchanges the authorization code for tokens, and stores them in place of any earlier login. */
export async function storeLogin(
  control: Control,
  slot: Slot,
  by: string,
  { ticket, query }: { ticket: string; query: string },
): Promise<Login> {
  const { connector } = slot;
  const pending = pendingOf(control, slot, by, ticket);
  const { terms } = pending;
  const { finishAuthorization } = await import("../../../io/oauth/authorize.ts");
  const issued = await finishAuthorization(control.fetch, slot.client, pending, query);
  const tokens = sealTokens(control.keyring, slot, issued, { login: randomUUID(), terms });

  await control.db.transaction(async (tx) => {
    await lockConnections(tx);
    await saveLogin(tx, slot.id, connector, tokens);
    // The new login may be for another account, which may see other tools.
    await askForDiscovery(tx, connector);
    await bumpConnections(tx);
    await recordAct(tx, by, "login", { connector, issuer: terms.server.issuer, clientId: terms.clientId });
  });

  const { refreshToken, lifetime } = issued;
  const renewable = refreshToken !== undefined;
  const expiresAt =
    renewable || lifetime === undefined ? null : new Date(Date.now() + lifetime).toISOString();
  return { connector, issuer: terms.server.issuer, renewable, expiresAt };
}

export function needsNoLogin(connector: string): Fault {
  return new Fault(
    "invalid_input",
    `${connector} takes no login: only \`auth.type: oauth2\` with the flow authorization_code does.`,
    `To make it one, run \`toolgrant connect ${connector} --oauth\`.`,
  );
}

export { finishLogin } from "../../connectors/login.ts"; // FORWARD
