import { expect, test } from "vitest";
import { toolgrant } from "../support/in-process.ts";
import { startIssuer } from "../support/issuer.ts";
import { connector } from "../support/manifests.ts";
import { login, protect, registeredClient } from "../support/oauth.ts";
import { createWorld } from "../support/world.ts";

async function setUp() {
  const world = await createWorld();
  const issuer = await startIssuer({ clients: [registeredClient("client-secret")] });
  const tracker = await world.upstream();

  /** Runs a command, and then each next step that is printed, up to the review. Returns those steps. */
  async function follow(line) {
    const steps = [];
    for (let next = line; !next.startsWith("review"); steps.push(next)) {
      const [command, ...args] = next.split(" ");
      const result =
        command === "login"
          ? await login(world, issuer, { args: [...args, "--port", "0"] })
          : await world.run(command, ...args, "--yes");
      expect(result.code, result.stderr).toBe(0);
      next = /Next: toolgrant (.*)\n$/.exec(result.stderr)[1];
    }
    return steps;
  }
  return { world, issuer, tracker, follow };
}

test("the steps after connect --oauth lead to a review, at first and after a change of label or scopes", async () => {
  const { world, issuer, tracker, follow } = await setUp();
  protect(tracker, issuer);
  const connect = `connect tracker --url ${tracker.url} --oauth`;

  const early = await world.run(...connect.split(" "), "--enable");
  expect(early).toMatchObject({ code: 1, stderr: expect.stringContaining("Run this without --enable") });
  expect(await follow(connect)).toEqual(["login tracker", "connect tracker --enable", "review tracker"]);
  await world.json("review", "tracker", "--read", "get_issue");
  await world.apply();

  expect(await follow("connect tracker --oauth")).toEqual(["review tracker"]);
  expect(await follow("connect tracker --scopes mcp")).toEqual(["login tracker", "review tracker"]);
  expect(await follow("connect tracker --revision 2")).toEqual([
    "login tracker",
    "review tracker --update-grants",
  ]);
  await world.json("review", "tracker", "--update-grants");
});

test("a Connector without a login is enabled before it is reviewed", async () => {
  const { world, issuer, tracker, follow } = await setUp();
  expect(await follow(`connect open --url ${tracker.url}`)).toEqual(["connect open --enable", "review open"]);

  protect(tracker, issuer);
  world.secret("client", "client-secret");
  const flags = `--oauth client_credentials --client-id toolgrant --secret-file client --issuer ${issuer.url}`;
  expect(await follow(`connect bot --url ${tracker.url} ${flags}`)).toEqual([
    "connect bot --enable",
    "review bot",
  ]);
});

test("through a server, the Connector is applied before the login", async () => {
  const { world, issuer, tracker } = await setUp();
  protect(tracker, issuer);
  const server = await world.start("serve");
  const { token } = await world.admin("key_create", { subject: "root", admin: true });
  const env = { TOOLGRANT_URL: server.url, TOOLGRANT_TOKEN: token };
  const run = (line) => toolgrant(line.split(" "), { cwd: world.dir, env });

  expect((await run(`connect tracker --url ${tracker.url} --oauth`)).stderr).toContain(
    "Next: set `enabled: true` in connectors/tracker.yaml, and commit it. Once it is applied: toolgrant login tracker\n",
  );
  await world.apply(connector("tracker", { url: tracker.url, enabled: true, auth: { type: "oauth2" } }));
  expect((await login(world, issuer, { env })).stderr).toContain("Run `toolgrant review tracker`.");
  expect(await run("review tracker --read get_issue")).toMatchObject({ code: 0 });
});
