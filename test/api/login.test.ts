import { expect, test } from "vitest";
import { createClient } from "../../src/sdk/index.ts";
import { startIssuer } from "../support/issuer.ts";
import { grant } from "../support/manifests.ts";
import { age, protect, registeredClient, signIn } from "../support/oauth.ts";
import { callAs } from "../support/runs.ts";
import { createWorld, governedTracker, governing } from "../support/world.ts";

const PUBLIC_URL = "https://toolgrant.corp.example";

async function protectedDraft(env) {
  const world = await createWorld({ env });
  const issuer = await startIssuer();
  const tracker = await world.upstream();
  protect(tracker, issuer);
  return { world, issuer, draft: { url: tracker.url, auth: { type: "oauth2" } } };
}

test("a draft's login begins on one controller, ends on another, and serves that draft alone", async () => {
  const { world, issuer, draft } = await protectedDraft({ TOOLGRANT_PUBLIC_URL: PUBLIC_URL });
  const { token } = await world.admin("key_create", { subject: "maya", admin: true });
  const [one, other] = [await world.start("serve"), await world.start("serve")].map(({ url }) =>
    createClient({ url, token }),
  );
  const connector = "tracker";
  const tested = (fields) => one.connectorTest({ connector, ...draft, ...fields });
  await expect(tested({ auth: undefined })).rejects.toMatchObject({
    hint: expect.stringContaining("takes OAuth"),
  });
  await expect(tested()).rejects.toMatchObject({ code: "login_required" });

  const redirectUri = `${PUBLIC_URL}/connected`;
  const { authorizationUrl, ticket } = await one.loginStart({ connector, draft, redirectUri });
  const { search: query } = await issuer.signIn(authorizationUrl, "robot");
  const moved = { ...draft, url: `${draft.url}/elsewhere` };
  await expect(other.loginFinish({ connector, draft: moved, ticket, query })).rejects.toThrow(
    "Connector changed",
  );
  expect(await other.loginFinish({ connector, draft, ticket, query })).toMatchObject({ renewable: true });

  expect((await tested()).tools).toHaveLength(3);
  for (const fields of [moved, { connector: "wiki" }])
    await expect(tested(fields)).rejects.toMatchObject({ code: "login_required" });
});

test.each([
  [PUBLIC_URL, "https://other.corp.example/connected", `Open the console at ${PUBLIC_URL}`],
  [PUBLIC_URL, `${PUBLIC_URL}/elsewhere`, `Open the console at ${PUBLIC_URL}`],
  ["", `${PUBLIC_URL}/connected`, "set TOOLGRANT_PUBLIC_URL"],
])("with the public URL %j, a login does not return to %s", async (publicUrl, redirectUri, hint) => {
  const { world, issuer, draft } = await protectedDraft({ TOOLGRANT_PUBLIC_URL: publicUrl });

  await expect(
    world.admin("login_start", { connector: "tracker", draft, redirectUri }),
  ).rejects.toMatchObject({
    code: "invalid_input",
    hint: expect.stringContaining(hint),
  });
  expect(issuer.requests).toEqual([]);
});

test("a draft leaves the applied Connector's login alone, or says that it replaces it", async () => {
  const world = await createWorld();
  const issuer = await startIssuer({ clients: [registeredClient("s3cret-of-client")] });
  const auth = { type: "oauth2", issuer: issuer.url, clientId: "toolgrant", secret: { file: "client" } };
  world.secret("client", "s3cret-of-client");
  const [tracker, other] = [await world.upstream(), await world.upstream()];
  for (const server of [tracker, other]) protect(server, issuer);
  world.put(...governing(tracker, { connector: { auth } }), grant());
  await world.run("apply", "--yes");
  await signIn(world, issuer, "ana");
  const broker = await world.start("broker");
  const key = await world.admin("key_create", { subject: "ana", groups: ["payments"] });
  const target = (draft) => ({ connector: "tracker", draft, sendSecretTo: [new URL(other.url).origin] });
  const begin = (draft) =>
    world.admin("login_start", { ...target(draft), redirectUri: "http://127.0.0.1:7431/callback" });

  expect((await begin({ description: "Edited" })).replaces).toBe(true);
  const { authorizationUrl, ticket, replaces } = await begin({ url: other.url });
  const { search: query } = await issuer.signIn(authorizationUrl, "robot");
  await world.admin("login_finish", { ...target({ url: other.url }), ticket, query });
  expect([replaces, await world.sql("select from observations where answered is null")]).toEqual([false, []]);

  world.secret("client", "a-typo");
  await age(world);
  await world.admin("connector_test", { connector: "tracker" });
  expect((await callAs(broker, key, "get_issue", { key: "A" })).code).toBe("ok");

  world.secret("client", "s3cret-of-client");
  await world.admin("revoke", { target: "credential/tracker@1", reason: "Leaked" });
  await expect(begin({ auth: { ...auth, revision: "2" } })).rejects.toMatchObject({
    code: "connector_disabled",
  });
});

test("a disabled Connector does not vouch for a draft that would send its secret to its host", async () => {
  const { world, tracker } = await governedTracker({
    upstream: { headers: { authorization: "Bearer s3cret" } },
  });
  const auth = { type: "bearer", secret: { file: "tracker" } };
  const tested = () => world.admin("connector_test", { connector: "other", url: tracker.url, auth });
  await tested();

  await world.apply(...governing(tracker, { connector: { auth, enabled: false } }));

  await expect(tested()).rejects.toMatchObject({ code: "confirmation_needed" });
});
