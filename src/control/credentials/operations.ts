import Type, { type Static } from "typebox";
import { digestOf } from "../../core/digest.ts";
import type { SecretRef } from "../../core/manifest/manifest.ts";
import { closedObject, orNull } from "../../core/typebox.ts";
import { listSecrets } from "../../io/secrets/source.ts";
import { SendSecretTo } from "../connectors/discover-draft.ts";
import { loginInUse } from "../connectors/endpoints.ts";
import { admittedTokenRecord, appliedTokenRecord, finishLogin } from "../connectors/login.ts";
import type { Control } from "../control.ts";
import { defineOperation } from "../operations/define.ts";
import { textLine } from "../operations/fields.ts";
import {
  ConnectorDraftInput,
  connectorFromInput,
  requireResolvedConnector,
} from "../proposals/input/connector.ts";
import { openProposalBase } from "../proposals/propose-change.ts";
import { appliedPairings } from "../state/live.ts";
import { KeyUsageSchema, readKeyUsage, reencryptAll } from "./keyring.ts";
import { startLogin } from "./oauth/login.ts";
import type { TokenRecord } from "./oauth/token-record.ts";

const secretList = defineOperation({
  name: "secret_list",
  summary: "List the secret references that this server could use. It gives no secret.",
  who: "admin",
  route: "GET /secrets",
  input: closedObject({}),
  output: closedObject({
    secrets: Type.Array(
      closedObject({
        secret: Type.Unsafe<SecretRef>({ type: "object" }),
        origins: Type.Array(Type.String(), { description: "Where applied Connectors send it." }),
      }),
    ),
  }),
  async run({ control: { settings, workspace, states } }) {
    const present = await listSecrets(settings, workspace?.dir);
    const found = new Map(present.map((secret) => [digestOf(secret), { secret, origins: [] as string[] }]));
    for (const { secret, origin } of appliedPairings(await states.fresh())) {
      const others = found.get(digestOf(secret))?.origins ?? [];
      found.set(digestOf(secret), { secret, origins: [...new Set([...others, origin])] });
    }
    return { secrets: [...found.values()] };
  },
});

const pairings = defineOperation({
  name: "pairings",
  summary: "List which secret references go to which hosts.",
  who: "admin",
  route: "GET /pairings",
  input: closedObject({}),
  output: closedObject({
    pairings: Type.Array(
      closedObject({
        secret: Type.Unsafe<SecretRef>({ type: "object" }),
        origin: Type.String(),
        asToken: Type.Optional(
          Type.Literal(true, { description: "It gets only the tokens that the secret buys." }),
        ),
      }),
    ),
  }),
  run: async ({ control }) => ({ pairings: appliedPairings(await control.states.fresh()) }),
});

const { connector: _, ...DRAFT_FIELDS } = ConnectorDraftInput.properties;
const LoginTarget = closedObject({
  connector: textLine(63),
  draft: Type.Optional(
    closedObject(DRAFT_FIELDS, {
      description: "The fields of a Connector as for connector_test. Without it, the applied one is meant.",
    }),
  ),
  sendSecretTo: SendSecretTo,
});

async function tokenRecordFor(
  control: Control,
  { connector, draft, sendSecretTo }: Static<typeof LoginTarget>,
): Promise<TokenRecord> {
  if (draft === undefined) return appliedTokenRecord(control, connector);
  const { config } = await openProposalBase(control);
  const resolved = requireResolvedConnector(config, connectorFromInput(config, { ...draft, connector }));
  return admittedTokenRecord(control, resolved, sendSecretTo);
}

const loginStart = defineOperation({
  name: "login_start",
  summary: "Begin the OAuth login of a Connector, and give the page where a person signs in.",
  who: "admin",
  route: "POST /connectors/{connector}/login",
  input: closedObject({
    ...LoginTarget.properties,
    redirectUri: textLine(2_000, "PUBLIC_URL/connected, or /callback or /connected on loopback."),
  }),
  output: closedObject({
    authorizationUrl: Type.String(),
    scopes: Type.Array(Type.String()),
    ticket: Type.String({ description: "For login_finish, within ten minutes." }),
    replaces: Type.Boolean({ description: "It takes the place of the login that calls use now, at once." }),
  }),
  async run({ control, actor, record }, input) {
    const tokenRecord = await tokenRecordFor(control, input);
    // As with a test, the audit trail shows every server that is contacted on the word of a draft.
    if (input.draft) await record({ tested: tokenRecord.client.url });
    const replaces = loginInUse(control, await control.states.current(), tokenRecord) !== undefined;
    return { ...(await startLogin(control, tokenRecord, actor.subject, input.redirectUri)), replaces };
  },
});

/**
 * This does not use `audited`, which would record the input and with it the authorization code. `storeLogin`
 * records the admin event instead.
 */
const loginFinish = defineOperation({
  name: "login_finish",
  summary: "Finish an OAuth login. The tokens stay on the server.",
  who: "admin",
  route: "PUT /connectors/{connector}/login",
  input: closedObject({
    ...LoginTarget.properties,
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
    finishLogin(control, await tokenRecordFor(control, input), actor.subject, input),
});

const keyringList = defineOperation({
  name: "keyring_list",
  summary: "List the encryption keys, and say which are still needed.",
  who: "admin",
  route: "GET /keyring",
  input: closedObject({}),
  output: closedObject({ keys: KeyUsageSchema }),
  run: async ({ control }) => ({ keys: await readKeyUsage(control) }),
});

const keyringRotate = defineOperation({
  name: "keyring_rotate",
  summary: "Encrypt every stored credential again, under the first key of the key file.",
  who: "admin",
  route: "POST /keyring/rotate",
  input: closedObject({}),
  output: closedObject({ reencrypted: Type.Integer(), keys: KeyUsageSchema }),
  async run({ control, audited }) {
    const [newest] = control.keyring.keyIds();
    const reencrypted = await audited(
      (tx) => reencryptAll(tx, control, newest),
      (done) => ({ key: newest, reencrypted: done }),
    );
    return { reencrypted, keys: await readKeyUsage(control) };
  },
});

export const CREDENTIAL_OPERATIONS = [
  secretList,
  pairings,
  loginStart,
  loginFinish,
  keyringList,
  keyringRotate,
] as const;
