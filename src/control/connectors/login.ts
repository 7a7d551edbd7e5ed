// The parts of an OAuth login that need the applied Connector. The flow itself is in credentials/oauth/login.ts.

import { Fault } from "../../core/fault.ts";
import { usesLogin } from "../../core/manifest/secret.ts";
import { assertPrerequisitesMet } from "../../core/manifest/templates/constraints.ts";
import type { Control } from "../control.ts";
import { type LoginResult, needsNoLogin, storeLogin } from "../credentials/oauth/login.ts";
import { loginId, type TokenRecord } from "../credentials/oauth/token-record.ts";
import { requireAppliedConnector } from "../state/live.ts";
import { discoverAll } from "./discovery-queue.ts";
import { tokenRecordOf } from "./endpoints.ts";
import { contactableTargets } from "./schedule.ts";

/** The token record for logging in to an applied Connector, with the OAuth client of its newest credential version. */
export async function appliedTokenRecord(control: Control, name: string): Promise<TokenRecord> {
  const state = await control.states.fresh();
  const connector = requireAppliedConnector(state, name);
  assertPrerequisitesMet(connector.manifest);
  if (!usesLogin(connector.manifest.spec.auth)) throw needsNoLogin(name);
  const { candidate, active } = state.connection(connector);
  const version = (candidate ?? active)?.version;
  if (version) return tokenRecordOf(control, connector.manifest, version);
  throw new Fault(
    "not_ready",
    `The OAuth client of ${name} is not stored yet.`,
    "The Connector must be enabled and not held, and its client secret in place. See `toolgrant status`.",
  );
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
