// The parts of an OAuth login that need its Connector. The flow itself is in credentials/oauth/login.ts.

import { Fault } from "../../core/fault.ts";
import type { Connector, OAuthConfig } from "../../core/manifest/manifest.ts";
import { usesLogin } from "../../core/manifest/secret.ts";
import { assertPrerequisitesMet } from "../../core/manifest/templates/constraints.ts";
import type { Control } from "../control.ts";
import { type LoginResult, storeLogin } from "../credentials/oauth/login.ts";
import { draftTokenRecord, loginId, type TokenRecord } from "../credentials/oauth/token-record.ts";
import { requireAppliedConnector } from "../state/live.ts";
import { admitDraft } from "./discover-draft.ts";
import { discoverAll } from "./discovery-queue.ts";
import { tokenRecordOf } from "./endpoints.ts";
import { assertOpen } from "./held.ts";
import { contactableTargets } from "./schedule.ts";

/** The Connector's OAuth settings. Throws unless they are for a login. */
export function requireLoginAuth({ metadata, spec: { auth } }: Connector): OAuthConfig {
  if (auth.type === "oauth2" && usesLogin(auth)) return auth;
  throw new Fault(
    "invalid_input",
    `${metadata.name} takes no login: only \`auth.type: oauth2\` with the flow authorization_code does.`,
    `To make it one, run \`toolgrant connect ${metadata.name} --oauth\`.`,
  );
}

/** The token record for logging in to an applied Connector, with the OAuth client of its newest credential version. */
export async function appliedTokenRecord(control: Control, name: string): Promise<TokenRecord> {
  const state = await control.states.fresh();
  const connector = requireAppliedConnector(state, name);
  assertPrerequisitesMet(connector.manifest);
  requireLoginAuth(connector.manifest);
  const connection = state.connection(connector);
  assertOpen(state, connection);
  const version = (connection.candidate ?? connection.active)?.version;
  if (version) return tokenRecordOf(control, connector.manifest, version);
  throw new Fault(
    "not_ready",
    `The OAuth client of ${name} is not stored yet.`,
    "Its client secret must be in place. The Connector's status says what is missing.",
  );
}

/** The same for a draft, whose secret goes only where `admitDraft` allows. */
export async function admittedTokenRecord(
  control: Control,
  draft: Connector,
  confirmed: string[] | undefined,
): Promise<TokenRecord> {
  const auth = requireLoginAuth(draft);
  return draftTokenRecord(draft, auth, await admitDraft(control, draft, confirmed));
}

/** Stores the login, and then discovers with it if its Connector is applied. */
export async function finishLogin(
  control: Control,
  record: TokenRecord,
  by: string,
  callback: { ticket: string; query: string },
): Promise<LoginResult> {
  const login = await storeLogin(control, record, by, callback);
  const served = contactableTargets(await control.states.fresh()).filter(
    ({ target: { version } }) => version && loginId(version) === record.id,
  );
  await discoverAll(control, served);
  return login;
}
