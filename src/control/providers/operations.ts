import Type from "typebox";
import { codeOf, Fault } from "../../core/fault.ts";
import { ownValue } from "../../core/json.ts";
import type { Connector } from "../../core/manifest/manifest.ts";
import { prefixFault } from "../../core/status/problem.ts";
import { closedObject, orNull } from "../../core/typebox.ts";
import { defineOperation, type OperationContext } from "../operations/define.ts";
import { Principal, textLine } from "../operations/fields.ts";
import { NextCursor, PAGING, paginate } from "../operations/paging.ts";
import { type Proposal, ProposalSchema, proposeChange } from "../proposals/propose-change.ts";
import { requireWrittenObject } from "../proposals/stage.ts";
import { chooseAuth, sendCredential } from "./connect.ts";
import { defaultAccounts, describeProvider, summariseProvider } from "./describe.ts";
import { allowsOtherGroups, withoutProvider, withProvider } from "./entry.ts";
import { AUTH_TYPES, ProviderDetailSchema, ProviderSummarySchema } from "./format.ts";
import { openProviderServer, requireProvider } from "./server.ts";

const connector = Type.Optional(textLine(63, "Needed only if several Connectors have providers."));
const provider = Type.String({
  pattern: "^[a-z0-9_-]{1,128}$",
  title: "an id of lower-case letters, digits, _ and -",
  description: "Its id, such as slack.",
});
const propose = Type.Optional(Type.Boolean({ description: "False if you edit the Connector yourself." }));

/** Records an admin event before the server is contacted, and another that says how the attempt ended. */
async function withAttemptRecorded<Result>(
  { record }: OperationContext,
  about: object,
  work: () => Promise<Result>,
): Promise<Result> {
  await record({ ...about, outcome: "attempted" });
  const result = await work().catch(async (error: unknown) => {
    await record({ ...about, outcome: codeOf(error) ?? "failed" });
    throw error;
  });
  await record({ ...about, outcome: "done" });
  return result;
}

function proposeEntry(
  context: OperationContext,
  name: string,
  title: string,
  change: (written: Connector) => Connector,
): Promise<Proposal> {
  return proposeChange(context, {
    title,
    edit(config) {
      const before = requireWrittenObject(config, "Connector", name);
      return [{ before, after: change(before.manifest) }];
    },
  }).catch(prefixFault("The server has done its part, but the proposal failed."));
}

const providersList = defineOperation({
  name: "providers_list",
  summary: "List the providers that a Connector's server offers, and who may use each.",
  who: "admin",
  route: "GET /providers",
  input: closedObject({
    connector,
    search: Type.Optional(textLine(200, "Part of an id, a name, a category or an auth type.")),
    category: Type.Optional(textLine(200)),
    listed: Type.Optional(Type.Boolean({ description: "Only those that the Connector lists, or does not." })),
    ...PAGING,
  }),
  output: closedObject({
    connector: Type.String(),
    providers: Type.Array(ProviderSummarySchema),
    total: Type.Integer({ description: "How many match." }),
    categories: Type.Array(Type.String(), { description: "Of all providers." }),
    next: NextCursor,
  }),
  async run({ control }, { connector: wanted, search = "", category, listed, ...paging }) {
    const { name, connector, admin } = await openProviderServer(control, wanted);
    const [offered, accounts] = await Promise.all([
      admin.providers(),
      admin.connections().then(defaultAccounts),
    ]);
    const all = offered.map((one) => summariseProvider(one, connector, accounts));
    const matching = all.filter(
      ({ id, name: title, categories, authTypes, access }) =>
        [id, title, ...categories, ...authTypes].join("\n").toLowerCase().includes(search.toLowerCase()) &&
        (category === undefined || categories.some((one) => one.toLowerCase() === category.toLowerCase())) &&
        (listed === undefined || listed === (access !== "unlisted")),
    );
    const { page, next } = paginate(matching, paging);
    const categories = [...new Set(all.flatMap((one) => one.categories))].sort();
    return { connector: name, providers: page, total: matching.length, categories, next };
  },
});

const providerShow = defineOperation({
  name: "provider_show",
  summary: "Show a provider's ways to connect, and its actions with their input fields.",
  who: "admin",
  route: "GET /providers/{provider}",
  input: closedObject({ provider, connector }),
  output: closedObject({ connector: Type.String(), ...ProviderDetailSchema.properties }),
  async run({ control }, input) {
    const server = await openProviderServer(control, input.connector);
    const found = await requireProvider(server, input.provider);
    const accounts = defaultAccounts(await server.admin.connections());
    return { connector: server.name, ...describeProvider(found, server.connector, accounts) };
  },
});

const providerConnect = defineOperation({
  name: "provider_connect",
  summary: "Hand a provider's credential to the Connector's server, and propose listing the provider.",
  who: "admin",
  route: "PUT /providers/{provider}",
  status: 202,
  input: closedObject({
    provider,
    connector,
    auth: Type.Optional(Type.Enum(AUTH_TYPES, { description: "By default, the first that the values fit." })),
    values: Type.Optional(
      Type.Record(Type.String(), Type.String({ maxLength: 65_536 }), {
        writeOnly: true,
        description: "The credential. Without it and auth, an account that the server has is kept.",
      }),
    ),
    groups: Type.Optional(
      Type.Array(Principal, { description: "Empty: open. Left out, an entry stays as it is." }),
    ),
    propose,
  }),
  output: closedObject({
    connector: Type.String(),
    auth: orNull(Type.String({ description: "Null if the server's account was kept." })),
    authorizationUrl: orNull(Type.String({ description: "For oauth2: where a person gives consent." })),
    proposal: orNull(ProposalSchema),
  }),
  async run(context, { provider: id, auth: type, values, groups, ...input }) {
    const server = await openProviderServer(context.control, input.connector);
    const { name, admin } = server;
    const found = await requireProvider(server, id);
    const kept = (type ?? values) === undefined && defaultAccounts(await admin.connections()).has(id);
    const auth = kept ? undefined : chooseAuth(found, type, values ?? {});
    // The new account works at once, but a narrower entry only once it is applied. In between, too many people
    // could use the account.
    if (auth && auth.type !== "no_auth" && allowsOtherGroups(server.connector, id, groups)) {
      throw new Fault(
        "invalid_input",
        `The applied Connector gives ${id} to more than those groups, and all of them could use the new account.`,
        "Nothing was sent. Narrow or remove its entry, apply that, and then connect it.",
      );
    }
    const about = { connector: name, auth: auth?.type, fields: Object.keys(values ?? {}) };
    const link =
      auth &&
      (await withAttemptRecorded(context, about, () => sendCredential(admin, id, auth, values ?? {})));

    const change = (written: Connector): Connector => withProvider(written, id, groups);
    const title = `List provider ${id} of ${name}`;
    const proposal = input.propose === false ? null : await proposeEntry(context, name, title, change);
    return { connector: name, auth: auth?.type ?? null, authorizationUrl: link ?? null, proposal };
  },
});

const providerDisconnect = defineOperation({
  name: "provider_disconnect",
  summary: "Have the Connector's server forget a provider's account, and propose unlisting the provider.",
  who: "admin",
  route: "DELETE /providers/{provider}",
  status: 202,
  input: closedObject({ provider, connector, propose }),
  output: closedObject({ connector: Type.String(), proposal: orNull(ProposalSchema) }),
  async run(context, { provider: id, ...input }) {
    const server = await openProviderServer(context.control, input.connector);
    const { name, admin } = server;
    // The server reports success even for a mistyped id, so the id is checked first. A listed provider is not
    // checked: it must be removable even if the server no longer offers it.
    if (ownValue(server.connector.spec.providers, id) === undefined) await requireProvider(server, id);
    await withAttemptRecorded(context, { connector: name }, () => admin.disconnect(id));

    const change = (written: Connector): Connector => withoutProvider(written, id);
    const title = `Remove provider ${id} of ${name}`;
    const proposal = input.propose === false ? null : await proposeEntry(context, name, title, change);
    return { connector: name, proposal };
  },
});

export const PROVIDER_OPERATIONS = [
  providersList,
  providerShow,
  providerConnect,
  providerDisconnect,
] as const;
