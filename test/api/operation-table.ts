// One row for each operation. Whoever adds an operation adds its row, or test/api/operations.test.ts fails.
import { RUN } from "../support/runs.ts";

/**
 * - `input`: an object, or a function of the scene that makes one anew for each attempt.
 * - `caller`, `run`: that this actor, too, succeeds, or else the code that it gets. Otherwise it is refused as `forbidden`.
 * - `admin`: the code that an administrator gets, where the scene cannot let the operation succeed.
 * - `reads`: it is not a GET, yet changes nothing, so it records no admin event.
 * - `token`: it gives out a token, so the admin MCP server must not offer it.
 * - `inPerson`: nor this one, which only a person may decide.
 * - `own`: nor this one, which is about the caller's own things.
 */
const why = { reason: "For the test" };
const tracker = { connector: "tracker" };
const spare = { connector: "spare" };
const project = { project: "checkout" };

const anybodys = { own: true, caller: true, run: true };
/** The scene has no sign-in and no Connector with `per: caller`. */
const nobodys = { own: true, caller: "not_found", admin: "not_found" };

export const TABLE = {
  whoami: { caller: true, run: true },
  my_access: { ...anybodys, input: { limit: 1 } },
  my_calls: { ...anybodys, input: { limit: 1 } },
  my_sign_ins: anybodys,
  my_sign_in_end: { ...nobodys, input: { id: "none" }, run: "not_found" },
  my_connections: anybodys,
  my_connection_put: { ...nobodys, input: { ...tracker, secret: "s3cret-own" } },
  my_connection_finish: { own: true, input: { query: "?state=none" }, admin: "forbidden" },
  my_connection_end: { ...nobodys, input: tracker },
  connection_list: { input: tracker },
  connection_end: { input: { id: "none" }, admin: "not_found" },

  status: {},
  connector_show: { input: tracker },
  connector_source: { input: tracker },
  catalog: {},
  catalog_tools: { input: tracker },
  drift: { input: { discover: true } },
  applied: {},
  pairings: {},
  history: { input: { limit: 3 } },
  sync: { input: { acceptRewind: "abcdef0" } },
  sync_progress: { input: { request: 1 } },
  suspend: { input: why },
  resume: {},

  holds_list: { input: { limit: 1 } },
  revoke: { input: { target: "subject/team/eve", ...why } },
  restore: { input: async ({ hold }) => ({ target: await hold(), ...why }) },
  disable: { input: { ...spare, ...why } },

  key_create: { input: { subject: "ben" }, token: true },
  key_list: {},
  key_revoke: { input: async ({ key }) => ({ id: (await key("ben")).id }) },
  keyring_list: {},
  keyring_rotate: {},
  login_start: {
    input: { ...tracker, redirectUri: "http://127.0.0.1:7431/callback" },
    admin: "invalid_input",
  },
  login_finish: { input: { ...tracker, ticket: "none", query: "code=none" }, admin: "invalid_input" },

  calls_list: { input: { ...tracker, limit: 2 } },
  calls_activity: { input: { hours: 2 } },
  calls_show: { input: async ({ lostCall }) => ({ invocationId: await lostCall() }) },
  calls_resolve: {
    input: async ({ lostCall }) => ({ invocationId: await lostCall(), as: "happened", ...why }),
  },
  calls_abandon: { input: async ({ lostCall }) => ({ invocationId: await lostCall(), ...why }) },
  explain: { input: { ...tracker, tool: "get_issue", subject: "ana", arguments: { key: "A" } }, reads: true },
  access: { input: { groups: ["payments", "support"], inactive: true } },
  unused: { input: { since: "2999-01-01T00:00:00+01:00" } },
  audit_verify: { reads: true },
  audit_export: {},
  audit_records: {},
  audit_prune: { input: { before: "2001-01-01T00:00:00Z" }, reads: true },
  sink_test: { input: { name: "siem" } },

  run_start: { input: RUN, caller: true, run: true, token: true },
  campaign_start: { input: project, caller: true, token: true },
  run_list: { caller: true },
  run_finish: { input: async ({ childRun }) => ({ id: (await childRun()).id }), caller: true, run: true },
  approvals_list: { caller: true },
  approvals_request: {
    input: async ({ grantOnRequest }) => ({ grant: await grantOnRequest(), ...why }),
    caller: true,
    inPerson: true,
  },
  approvals_approve: {
    input: async ({ approval }) => ({ id: await approval() }),
    caller: true,
    inPerson: true,
  },
  approvals_reject: { input: async ({ approval }) => ({ id: await approval() }), caller: true },

  providers_list: { input: { search: "news", listed: true } },
  provider_show: { input: { provider: "slack" } },
  provider_connect: { input: { provider: "github", values: { apiKey: "s3cret-two" } } },
  provider_disconnect: { input: { provider: "hackernews" } },

  external_mcp_catalog: {},
  configure_external_mcp: { input: { ...tracker, description: "Issues" } },
  discover_external_mcp: { input: tracker },
  review_external_mcp: { input: ({ digest }) => ({ ...tracker, digest }) },
  external_mcp_grants: { input: project },
  grant_external_mcp: {
    input: {
      ...project,
      ...tracker,
      repository: "api",
      tools: ["get_issue"],
      roles: ["implementer"],
      stages: ["review"],
    },
  },
  revoke_external_mcp: { input: { ...project, grant: "runs", ...why } },
  grant_revoke: { input: { grant: "runs", ...why } },
  secret_list: {},
  connector_test: { input: tracker },
  connector_propose: {
    input: ({ url, digest }) => ({
      connector: "wiki",
      url,
      auth: { type: "bearer", secret: { file: "tracker" } },
      review: { digest, tools: ["get_issue"] },
    }),
  },
  connector_remove: { input: { ...spare, ...why } },
};
