import Type from "typebox";
import { Fault } from "../../core/fault.ts";
import { usesLogin } from "../../core/manifest/secret.ts";
import { assertUnblocked } from "../../core/manifest/templates/terms.ts";
import { closedObject, orNull } from "../../core/shape.ts";
import { slotOf } from "../connectors/endpoints.ts";
import type { Control } from "../control.ts";
import { finishLogin, needsNoLogin, startLogin } from "../credentials/oauth/login.ts";
import type { Slot } from "../credentials/oauth/stored.ts";
import { connectorNamed } from "../state/lookup.ts";
import { defineOperation } from "./define.ts";
import { line } from "./fields.ts";

async function appliedSlot(control: Control, name: string): Promise<Slot> {
  const state = await control.states.fresh();
  const connector = connectorNamed(state, name);
  assertUnblocked(connector.manifest);
  if (!usesLogin(connector.manifest.spec.auth)) throw needsNoLogin(name);
  const { candidate, active } = state.connection(connector);
  const revision = (candidate ?? active)?.revision;
  if (revision) return slotOf(control, connector.manifest, revision);
  throw new Fault(
    "not_ready",
    `The OAuth client of ${name} is not stored yet.`,
    "The Connector must be enabled and not held, and its client secret in place. See `toolgrant status`.",
  );
}

export const loginStart = defineOperation({
  name: "login_start",
  summary: "Begin the OAuth login of an applied Connector, and give the page where a person signs in.",
  who: "admin",
  route: "POST /connectors/{connector}/login",
  input: closedObject({
    connector: line(63),
    redirectUri: Type.String({ pattern: "^http://(127\\.0\\.0\\.1|localhost):[0-9]{1,5}/callback$" }),
  }),
  output: closedObject({
    authorizationUrl: Type.String(),
    scopes: Type.Array(Type.String()),
    ticket: Type.String({ description: "For login_finish, within ten minutes." }),
  }),
  run: async ({ control, actor }, { connector, redirectUri }) =>
    startLogin(control, await appliedSlot(control, connector), actor.subject, redirectUri),
});

/** It records its own act: `audited` would keep the input, and the authorization code with it. */
export const loginFinish = defineOperation({
  name: "login_finish",
  summary: "Finish an OAuth login. The tokens stay on the server.",
  who: "admin",
  route: "PUT /connectors/{connector}/login",
  input: closedObject({
    connector: line(63),
    ticket: Type.String({ maxLength: 65_536 }),
    query: Type.String({ maxLength: 16_384, description: "Of the address that the browser came back to." }),
  }),
  output: closedObject({
    connector: Type.String(),
    issuer: Type.String(),
    renewable: Type.Boolean(),
    expiresAt: orNull(Type.String({ description: "When a login that cannot be renewed ends." })),
  }),
  run: async ({ control, actor }, input) =>
    finishLogin(control, await appliedSlot(control, input.connector), actor.subject, input),
});
