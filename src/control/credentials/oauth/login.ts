// The OAuth authorization code flow, in which a person signs a Connector in to its server.

import { randomUUID } from "node:crypto";
import { Fault, isFault } from "../../../core/fault.ts";
import type { Pending } from "../../../io/oauth/authorize.ts";
import { recordAct } from "../../../io/postgres/tables/acts.ts";
import { bumpConnectionsVersion, lockConnections } from "../../../io/postgres/tables/credentials.ts";
import { saveLogin } from "../../../io/postgres/tables/oauth-tokens.ts";
import { requestDiscovery } from "../../../io/postgres/tables/observations.ts";
import type { Control } from "../../control.ts";
import { encryptTokens, type Slot } from "./stored.ts";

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
  record: Slot,
  by: string,
  redirectUri: string,
): Promise<LoginStart> {
  const { beginAuthorization } = await import("../../../io/oauth/authorize.ts");
  const { pending, ...shown } = await beginAuthorization(fetch, record.client, record.headers, redirectUri);
  const contents = JSON.stringify({ pending, until: Date.now() + LOGIN_TIME });
  return { ...shown, ticket: keyring.seal(contents, ticketContext(record, by)) };
}

function decryptTicket({ keyring }: Control, record: Slot, by: string, ticket: string): Pending {
  try {
    const contents: { pending: Pending; until: number } = JSON.parse(
      keyring.unseal(ticket, ticketContext(record, by)),
    );
    if (Date.now() < contents.until) return contents.pending;
  } catch (error) {
    if (!isFault(error, "keyring_unavailable")) throw error;
  }
  throw new Fault(
    "invalid_input",
    "This login was begun too long ago, by somebody else, or before the Connector changed.",
    `Run \`toolgrant login ${record.connector}\` again.`,
  );
}

/** Exchanges the authorization code for tokens, and stores them in place of any earlier login. */
export async function storeLogin(
  control: Control,
  record: Slot,
  by: string,
  { ticket, query }: { ticket: string; query: string },
): Promise<Login> {
  const { connector } = record;
  const pending = decryptTicket(control, record, by, ticket);
  const { terms } = pending;
  const { finishAuthorization } = await import("../../../io/oauth/authorize.ts");
  const issued = await finishAuthorization(control.fetch, record.client, pending, query);
  const tokens = encryptTokens(control.keyring, record, issued, { login: randomUUID(), terms });

  await control.db.transaction(async (tx) => {
    await lockConnections(tx);
    await saveLogin(tx, record.id, connector, tokens);
    // The new login may be for another account, which may see other tools.
    await requestDiscovery(tx, connector);
    await bumpConnectionsVersion(tx);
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
