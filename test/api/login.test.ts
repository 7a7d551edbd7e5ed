import { expect, test } from "vitest";
import { createClient } from "../../src/sdk/index.ts";
import { startIssuer } from "../support/issuer.ts";
import { protect } from "../support/oauth.ts";
import { createWorld } from "../support/world.ts";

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
