import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readProviderCredential } from "../../../src/cli/providers/credential.ts";
import { restAt } from "../../api/rest.ts";
import { gitops } from "../../controllers/gitops.ts";
import { temporaryFolder } from "../../support/folders.ts";
import { toolgrant } from "../../support/in-process.ts";
import { toFiles } from "../../support/manifests.ts";
import {
  ADMIN_TOKEN,
  fronting,
  governedProviders,
  RUNTIME_TOKEN,
  startOpenConnector,
} from "../../support/open-connector.ts";
import { createWorld, eventually } from "../../support/world.ts";

const CANARY = "provider_canary";
const changes = ({ adminRequests }) => adminRequests.filter(({ route }) => !route.startsWith("GET"));

async function dumpOf(world) {
  const tables = await world.sql(
    "select table_schema || '.' || table_name as name from information_schema.tables where table_schema not in ('pg_catalog', 'information_schema')",
  );
  return JSON.stringify(
    await Promise.all(tables.map(({ name }) => world.sql(`select t::text from ${name} t`))),
  );
}

test("the commands browse, connect and disconnect, and edit only the entry", async () => {
  const world = await createWorld();
  const server = await governedProviders(world, { providers: { slack: { groups: ["support"] } } });
  const read = () => readFileSync(join(world.dir, "connectors/apps.yaml"), "utf8");
  // The work tree names another host, to which nothing may go.
  const elsewhere = await startOpenConnector();
  const written = `# Ours.\n${read().replace(server.url, elsewhere.url).replace("slack:", "# Tickets.\n    slack:")}`;
  world.write({ "connectors/apps.yaml": written });
  let said = "";
  async function providers(line, input = "") {
    const result = await toolgrant(["providers", ...line.split(" ")], {
      cwd: world.dir,
      env: world.env,
      input,
    });
    said += result.stdout + result.stderr;
    return result;
  }

  expect((await providers("list")).stdout).toMatch(
    /slack +Slack +Communication +oauth2 +1 +- +groups support/,
  );
  expect((await providers("show slack")).stdout).toMatch(
    /clientSecret +required.*slack\.post_message.*channel +required +string.*tags +optional +array of string/s,
  );

  expect((await providers("connect github --groups dev --values -", `\uFEFF${CANARY}\r\n`)).stdout).toBe(
    "Connected github with api_key.\nUpdated connectors/apps.yaml: github is for groups dev.\n",
  );
  const client = JSON.stringify({ clientId: "app-1", clientSecret: CANARY, signingKey: CANARY });
  expect((await providers("connect slack --values - --json", client)).json).toMatchObject({
    authorizationUrl: "https://consent.example/authorize?client_id=app-1",
    groups: ["support"],
    action: "unchanged",
  });
  expect(changes(server)).toEqual([
    { route: "PUT /api/connections/github", body: { authType: "api_key", values: { apiKey: CANARY } } },
    {
      route: "PUT /api/oauth/configs/slack",
      body: { clientId: "app-1", clientSecret: CANARY, extra: {}, secretExtra: { signingKey: CANARY } },
    },
    { route: "POST /api/oauth/authorizations", body: { service: "slack" } },
  ]);

  const connected = read();
  const refused = await providers(
    "connect warehouse --values -",
    `{"user": 7, "password": "wrong-${CANARY}"}`,
  );
  expect(refused).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("credential_verification_failed"),
  });
  expect(read()).toBe(connected);

  expect((await providers("disconnect github")).code).toBe(0);
  expect([read(), server.accounts.size]).toEqual([written, 0]);
  expect(elsewhere.requests).toEqual([]);
  const dump = await dumpOf(world);
  expect(dump).toContain("provider_connect");
  for (const secret of [CANARY, ADMIN_TOKEN]) expect(said + dump).not.toContain(secret);
});

test("a new account is not handed over while the applied entry admits more than its groups", async () => {
  const world = await createWorld();
  const providers = { github: {}, warehouse: { groups: ["data", "interns"] } };
  const server = await governedProviders(world, { providers });
  const values = { user: "etl", password: CANARY };
  const connect = (groups) =>
    world.admin("provider_connect", { provider: "warehouse", values, groups, propose: false });

  // Narrowed in the work tree, but not applied.
  world.put(fronting({ url: server.url, providers: { ...providers, github: { groups: ["admins"] } } })[0]);
  const args = ["providers", "connect", "github", "--values", "-"];
  const refused = await toolgrant(args, { cwd: world.dir, env: world.env, input: CANARY });

  expect(refused.stderr).toContain("Narrow or remove its entry");
  await expect(connect(["data"])).rejects.toThrow("more than those groups");
  expect(changes(server)).toEqual([]);
  await connect(["data", "interns", "leads"]);
  expect([...server.accounts.keys()]).toEqual(["warehouse"]);
});

test("values that cannot be used are refused without being repeated", async () => {
  const fields = ["user", "password"].map((key) => ({ key, required: true }));
  const warehouse = { id: "warehouse", connection: null, auth: [{ type: "custom_credential", fields }] };
  const folder = temporaryFolder();
  const holding = (content) => {
    writeFileSync(join(folder, "values"), content);
    return join(folder, "values");
  };

  for (const [file, complaint] of [
    [() => holding(`{"user": "${CANARY}"`), "not valid JSON"],
    [() => holding(CANARY), "not connect with a single value"],
    [() => holding(Buffer.from(`{"user": "${CANARY}"}`, "utf16le")), "UTF-16"],
    [() => holding(CANARY.repeat(20_000)), "over 256 KiB"],
    [() => holding("\n"), "empty"],
    [() => CANARY, "cannot be read"],
    [() => undefined, "needs user, password"],
  ]) {
    const { message, hint } = await readProviderCredential({ host: { cwd: folder } }, warehouse, {
      values: file(),
    }).catch((error) => error);
    expect(message).toContain(complaint);
    expect(message + hint).not.toContain(CANARY);
  }
});

test("over REST the entry is proposed, and the credential is forwarded once and kept nowhere", async () => {
  const { world, repository, start, applied } = await gitops({ spawn: true });
  const server = await startOpenConnector();
  world.secret("apps", RUNTIME_TOKEN);
  world.secret("apps-admin", ADMIN_TOKEN);
  const base = repository.commit(toFiles(...fronting({ url: server.url })));
  const daemon = await start("controller");
  await eventually(applied).toBe(base);
  const rest = restAt(daemon.url, (await world.admin("key_create", { subject: "root", admin: true })).token);
  let said = "";
  async function send(route, body = undefined) {
    const { status, json } = await rest(route, body);
    said += JSON.stringify(json);
    return { ...json, status };
  }

  const ids = async (query) => (await send(`GET /providers?${query}`)).providers.map(({ id }) => id);
  expect(await ids("search=DRIVE")).toEqual(["googledrive"]);
  expect(await ids("category=social")).toEqual(["hackernews"]);
  expect(await ids("listed=true")).toEqual([]);
  expect(await ids("limit=1&cursor=3")).toEqual(["slack"]);

  const values = { user: "etl", password: CANARY };
  const { status, proposal } = await send("PUT /providers/warehouse", { values, groups: ["data"] });
  expect([status, proposal.plan.changes[0].access]).toEqual([202, "widens"]);
  expect(server.accounts.get("warehouse")).toEqual({ authType: "custom_credential", values });
  repository.git("fetch", "origin", proposal.branch);
  said += repository.git("show", proposal.commit);
  repository.git("merge", "--squash", proposal.commit);
  await eventually(applied).toBe(repository.commit());
  expect(await send("GET /providers/warehouse")).toMatchObject({
    connection: "custom_credential",
    access: "restricted",
    actions: [
      { fields: [{ name: "db", required: true }, { name: "sql", required: false }, { name: "saved" }] },
    ],
    groups: ["data"],
  });

  const opened = await send("PUT /providers/warehouse", { groups: [] });
  expect([opened.auth, opened.proposal.plan.access[0].connectorChanges]).toEqual([
    null,
    ["opens provider warehouse to all who have the tool"],
  ]);
  expect(await send("PUT /providers/hackernews", { auth: "no_auth" })).toMatchObject({
    status: 202,
    auth: "no_auth",
  });
  for (const [route, body, status, detail] of [
    ["PUT /providers/github", { values: { [CANARY]: "apiKey" } }, 400, "A field is unknown"],
    ["PUT /providers/warehouse", { values: { password: CANARY } }, 400, "needs user"],
    [
      "PUT /providers/hackernews",
      { auth: "api_key", values: { apiKey: CANARY } },
      400,
      "connects with no_auth",
    ],
    ["PUT /providers/slak", { values: { apiKey: CANARY } }, 404, 'Did you mean "slack"'],
    ["DELETE /providers/slak", undefined, 404, 'Did you mean "slack"'],
    ["GET /providers/..%2Fruntime-tokens", undefined, 400, "must be an id of lower-case"],
  ]) {
    expect(await send(route, body), route).toMatchObject({ status, detail: expect.stringContaining(detail) });
  }
  expect(changes(server).map(({ route }) => route)).toEqual([
    "PUT /api/connections/warehouse",
    "PUT /api/connections/hackernews",
  ]);

  expect(await send("PUT /providers/slack", {})).toMatchObject({
    status: 502,
    detail: expect.stringContaining("oauth_client_config_required"),
  });
  expect((await send("DELETE /providers/warehouse")).proposal.plan.changes[0].access).toBe("narrows");
  expect(server.accounts.size).toBe(0);

  const dump = await dumpOf(world);
  expect(dump).toContain("provider_disconnect");
  for (const secret of [CANARY, ADMIN_TOKEN]) expect(said + dump + daemon.output).not.toContain(secret);
});

test("the admin token goes nowhere but to a host that is applied, allowed and not held", async () => {
  const world = await createWorld();
  const failure = (operation, input = {}) => world.admin(operation, input).catch((error) => error);
  expect(await failure("providers_list")).toMatchObject({ code: "not_found" });
  const server = await governedProviders(world);
  const elsewhere = await startOpenConnector();

  const guarded = await createWorld({
    database: world.env,
    env: { ...world.env, TOOLGRANT_ALLOW_NETWORKS: "" },
  });
  await expect(guarded.admin("providers_list")).rejects.toMatchObject({ code: "network_refused" });
  await world.admin("disable", { connector: "apps", reason: "incident" });
  expect(await failure("providers_list")).toMatchObject({ code: "connector_disabled" });
  await world.admin("restore", { target: "connector/apps", reason: "over" });
  expect(server.adminRequests).toEqual([]);

  const provider = JSON.stringify(server.providers[0]);
  const answering = (status, body, headers = {}) => {
    server.intercept((_, req, res) =>
      Boolean(req.method === "GET" ? res.end(provider) : res.writeHead(status, headers).end(body)),
    );
    return failure("provider_connect", { provider: "github", values: { apiKey: CANARY }, propose: false });
  };
  const location = elsewhere.url.replace("mcp", "api/connections/github");
  expect((await answering(307, "", { location })).message).toMatch(/HTTP 307\.$/);
  expect((await answering(400, `{"error":{"code":"bad_${CANARY}"}}`)).message).toMatch(/HTTP 400\.$/);
  expect((await answering(200, `<h1>${CANARY}</h1>`)).message).toMatch(/admin API does\.$/);
  expect(elsewhere.requests).toEqual([]);
});
