import { expect, test } from "vitest";
import { refusalCode } from "../../support/clients.ts";
import { startIssuer } from "../../support/issuer.ts";
import { connector, grant } from "../../support/manifests.ts";
import { age, login, protect, registeredClient, signIn } from "../../support/oauth.ts";
import { governedProviders } from "../../support/open-connector.ts";
import { createWorld, eventually, governedTracker, governing } from "../../support/world.ts";

const SECRET = "client-secret-7d41c09e";
const REFUSED = "connector_disabled";
const bearer = (file) => ({ type: "bearer", secret: { file } });
const redirectUri = "http://127.0.0.1:7431/callback";

/** An operation's result, or the code of its error. */
const outcomeOf = (world) => (operation, input) =>
  world.admin(operation, input).then(
    () => "done",
    ({ code }) => code,
  );

test("a held server and its authorization server receive nothing, on any path", {
  timeout: 180_000,
}, async () => {
  const world = await createWorld();
  const issuer = await startIssuer({ clients: [registeredClient(SECRET)] });
  const client = { type: "oauth2", issuer: issuer.url, clientId: "toolgrant", secret: { file: "client" } };
  const auths = {
    tracker: bearer("tracker"),
    plain: undefined,
    wiki: client,
    billing: { ...client, flow: "client_credentials" },
  };
  world.secret("client", SECRET);
  world.secret("tracker", "s3cret");
  const servers = {};
  for (const [name, auth] of Object.entries(auths)) {
    servers[name] = await world.upstream();
    if (auth?.type === "oauth2") protect(servers[name], issuer);
    const spec = { ...(auth && { auth }), discovery: { maxAge: "0s" } };
    world.put(...governing(servers[name], { name, connector: spec }), grant(name, { review: name }));
  }
  servers.apps = await governedProviders(world);
  await signIn(world, issuer, "ana", "wiki");
  const begun = await world.admin("login_start", { connector: "wiki", redirectUri });
  const { search: query } = await issuer.signIn(begun.authorizationUrl, "ana");
  const { digest } = await world.admin("connector_test", { connector: "tracker" });

  for (const name of Object.keys(servers))
    await world.admin("disable", { connector: name, reason: "incident" });
  await age(world);
  const received = () => [issuer, ...Object.values(servers)].map(({ requests }) => requests.length);
  const before = received();

  const api = outcomeOf(world);
  const cli = async (line) => (await world.run(...line.split(" "), "--json")).json.error?.code ?? "done";
  const { url } = servers.tracker;
  const elsewhere = await world.upstream();
  const sendSecretTo = [new URL(elsewhere.url).origin];
  const review = { digest, tools: ["get_issue"] };
  const agent = await world.agent(await world.start("broker"));
  const perConnector = (name) => ({
    [`test ${name}`]: () => api("connector_test", { connector: name }),
    [`test ${name} under another name`]: () =>
      api("connector_test", { connector: "other", url: servers[name].url, auth: auths[name] }),
    [`propose ${name}`]: () => api("connector_propose", { connector: name, review }),
    [`discover ${name}`]: () => api("discover_external_mcp", { connector: name }),
    [`review ${name}`]: () => api("review_external_mcp", { connector: name, digest }),
    [`call ${name}`]: async () => refusalCode(await agent.call(`${name}__get_issue`, { key: "A" })),
    [`toolgrant discover ${name}`]: () => cli(`discover ${name} --yes`),
    [`toolgrant review ${name}`]: () => cli(`review ${name} --read get_issue --yes`),
    [`toolgrant connect ${name}`]: () => cli(`connect ${name} --enable --yes`),
  });
  const refusedPaths = {
    ...Object.assign({}, ...Object.keys(auths).map(perConnector)),
    "test another path of the host": () => api("connector_test", { connector: "other", url: `${url}/v2` }),
    "test the host as an issuer": () =>
      api("connector_test", {
        connector: "other",
        url: elsewhere.url,
        auth: { type: "oauth2", issuer: new URL(url).origin },
      }),
    "test the secret at another host": () =>
      api("connector_test", { connector: "other", url: elsewhere.url, auth: auths.tracker, sendSecretTo }),
    "begin a login": () => api("login_start", { connector: "wiki", redirectUri }),
    "begin a draft's login": () =>
      api("login_start", { connector: "other", draft: { url: servers.wiki.url, auth: client }, redirectUri }),
    "finish a login": () => api("login_finish", { connector: "wiki", ticket: begun.ticket, query }),
    "list providers": () => api("providers_list"),
    "show a provider": () => api("provider_show", { provider: "slack" }),
    "connect a provider": () => api("provider_connect", { provider: "github", values: { apiKey: "key" } }),
    "disconnect a provider": () => api("provider_disconnect", { provider: "slack" }),
    "toolgrant connect under another name": () => cli(`connect other --url ${url} --enable --yes`),
    "toolgrant login": async () =>
      (await login(world, issuer, { args: ["wiki", "--yes", "--port", "0"] })).json.error?.code ?? "done",
    "toolgrant login --applied": async () =>
      (await login(world, issuer, { args: ["wiki", "--applied", "--port", "0"] })).json.error?.code ?? "done",
  };
  const bystander = await world.upstream();
  const otherPaths = {
    "toolgrant check": [() => cli("check tracker"), "not_ready"],
    "toolgrant drift --discover": [() => cli("drift --discover"), "done"],
    "toolgrant doctor": [() => cli("doctor"), "done"],
    "toolgrant apply, with a new secret and a request for a discovery": [
      () => {
        world.secret("tracker", "rotated");
        const auth = { ...auths.tracker, revision: "2" };
        world.put(connector("tracker", { url, auth, discovery: { request: "again", every: "1s" } }));
        return cli("apply --yes");
      },
      "done",
    ],
    "a controller's loops": [
      async () => {
        world.put(connector("bystander", { url: bystander.url, discovery: { every: "1s" } }));
        await world.start("controller", "--dir", world.dir);
        await eventually(() => bystander.listings).toBeGreaterThan(1);
        return "done";
      },
      "done",
    ],
  };

  const paths = [
    ...Object.entries(refusedPaths).map(([path, run]) => [path, run, REFUSED]),
    ...Object.entries(otherPaths).map(([path, row]) => [path, ...row]),
  ];
  for (const [path, run, outcome] of paths) {
    const then = received();
    expect.soft({ outcome: await run(), received: received() }, path).toEqual({ outcome, received: then });
  }
  expect(received()).toEqual(before);
  expect(elsewhere.requests).toEqual([]);
});

test("the error says what brings a Connector back, and a hold stops no other applied one", async () => {
  const { world, tracker } = await governedTracker({
    upstream: { headers: { authorization: "Bearer one" } },
  });
  await world.apply(connector("twin", { url: tracker.url, auth: bearer("tracker") }));
  const tested = (input) => world.admin("connector_test", { connector: "tracker", ...input });
  const [hold, restore] = ["revoke", "restore"].map(
    (operation) => (target) => world.admin(operation, { target, reason: "incident" }),
  );

  await hold("connector/tracker");
  await expect(tested()).rejects.toMatchObject({
    message: "tracker is held, so nothing is sent to its server.",
    hint: "Run `toolgrant restore connector/tracker` first.",
  });
  expect((await tested({ connector: "twin" })).tools).not.toEqual([]);
  await expect(tested({ connector: "twin", url: `${tracker.url}/v2` })).rejects.toThrow(
    "same host as tracker",
  );
  await restore("connector/tracker");
  expect((await tested()).tools).not.toEqual([]);

  await hold("credential/tracker@1");
  await expect(tested()).rejects.toMatchObject({ hint: expect.stringContaining("under a new revision") });
  await expect(tested({ connector: "other", url: tracker.url, auth: bearer("tracker") })).rejects.toThrow(
    "same secret as credential/tracker@1",
  );
  const rotated = { auth: { ...bearer("tracker"), revision: "2" } };
  await expect(tested(rotated)).rejects.toThrow('Revision "1" of tracker is held');
  world.secret("tracker", "two");
  tracker.headers = { authorization: "Bearer two" };
  expect((await tested(rotated)).tools).not.toEqual([]);
});

test("a Connector that is disabled stays cut off when the hold that came with that has ended", async () => {
  const { world, tracker } = await governedTracker();
  const api = outcomeOf(world);
  await world.admin("configure_external_mcp", { connector: "tracker", enabled: false });
  await expect(world.admin("connector_test", { connector: "tracker" })).rejects.toMatchObject({
    hint: "Run `toolgrant restore connector/tracker` first, and close the proposal that disables it.",
  });
  await world.apply(connector("tracker", { url: tracker.url, enabled: false }));
  const requests = tracker.requests.length;

  expect((await world.admin("holds_list")).holds).toEqual([]);
  expect(await api("connector_test", { connector: "tracker" })).toBe(REFUSED);
  expect(tracker.requests).toHaveLength(requests);
  expect(await api("connector_test", { connector: "tracker", enabled: true })).toBe("done");
});

test("a hold that is placed while a person signs in keeps `toolgrant login` from finishing", async () => {
  const world = await createWorld();
  const issuer = await startIssuer();
  const tracker = await world.upstream();
  protect(tracker, issuer);
  await world.apply(connector("tracker", { url: tracker.url, auth: { type: "oauth2" } }));

  const { json } = await login(world, issuer, {
    answer: (back) =>
      world.admin("disable", { connector: "tracker", reason: "incident" }).then(() => fetch(back)),
  });

  expect(json.error.code).toBe(REFUSED);
  expect(issuer.requests).not.toContain("/token");
});
