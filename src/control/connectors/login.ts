// The parts of an OAuth login that need the applied Connector. The flow itself is in credentials/oauth/login.ts.

import { Fault } from "../../core/fault.ts";
import { usesLogin } from "../../core/manifest/secret.ts";
import { assertUnblocked } from "../../core/manifest/templates/terms.ts";
import type { Control } from "../control.ts";
import { type Login, needsNoLogin, storeLogin } from "../credentials/oauth/login.ts";
import { loginId, type Slot } from "../credentials/oauth/stored.ts";
import { requireAppliedConnector } from "../state/states.ts";
import { discoverAll } from "./discover.ts";
import { slotOf } from "./endpoints.ts";
import { openTargets } from "./schedule.ts";

/** The token record for logging in to an applied Connector, with the OAuth client of its newest credential version. */
export async function appliedTokenRecord(control: Control, name: string): Promise<Slot> {
  const state = await control.states.fresh();
  const connector = requireAppliedConnector(state, name);
  assertUnblocked(connector.manifest);
  if (!usesLogin(connector.manifest.spec.auth)) throw needsNoLogin(name);
  const { candidate, active } = state.connection(connector);
  const version = (candidate ?? active)?.revision;
  if (version) return slotOf(control, connector.manifest, version);
  throw new Fault(
    "not_ready",
    `The OAuth client of ${name} is not stored yet.`,
    "The Connector must be enabled and not held, and its client secret in place. See `toolgrant status`.",
  );
}

/** Stores the login, and then discovers with it if its Connector is applied. */
export async function finishLogin(
  control: Control,
  record: Slot,
  by: string,
  callback: { ticket: string; query: string },
): Promise<Login> {
  const login = await storeLogin(control, record, by, callback);
  const served = openTargets(await control.states.fresh()).filter(
    ({ target: { revision: version } }) => version && loginId(version) === record.id,
  );
  await discoverAll(control, served);
  return login;
}
