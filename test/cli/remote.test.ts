import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { temporaryFolder } from "../support/folders.ts";
import { toolgrant } from "../support/in-process.ts";
import { grant } from "../support/manifests.ts";
import { createWorld, governing } from "../support/world.ts";

test("commands work on a server, as the holder of the token, and open no database", async () => {
  const world = await createWorld();
  const tracker = await world.upstream();
  await world.apply(...governing(tracker), grant("reads"));
  // A server is never the client of another, whatever its shell has set.
  const root = await world.admin("key_create", { subject: "root", admin: true });
  world.env.TOOLGRANT_URL = "https://unused.example";
  const server = await world.start("serve");
  const home = temporaryFolder();
  const as = (token) => (command) =>
    toolgrant([...command.split(" "), "--json"], {
      cwd: world.dir,
      env: { TOOLGRANT_HOME: home, TOOLGRANT_URL: `${server.url}/`, TOOLGRANT_TOKEN: token },
    });
  const admin = as(root.token);

  const { json: key } = await admin("key create --subject ana --groups payments");
  expect(key).toMatchObject({ createdBy: "root", url: `${server.url}/mcp` });
  const ana = as(key.token);
  const call = 'call tracker get_issue {"key":"PAY-1"}';
  expect((await ana(call)).json.content).toEqual([{ type: "text", text: '{"key":"PAY-1"}' }]);
  expect((await admin("calls list --limit 5 --since 1h")).json.calls).toMatchObject([{ subject: "ana" }]);
  world.put(grant("more", { tools: ["list_comments"] }));
  expect((await admin("plan")).json.changes).toMatchObject([{ action: "create", name: "more" }]);
  expect((await admin("revoke grant/reads --reason incident")).json.holds).toMatchObject([{ by: "root" }]);
  expect(await ana(call)).toMatchObject({ code: 1, stderr: expect.stringContaining("revoked") });
  expect(tracker.calls).toHaveLength(1);

  for (const [run, command, code] of [
    [admin, "apply --yes", "needs_database"],
    [ana, "status", "forbidden"],
    [as(""), "status", "unauthorized"],
    [as("tg_wrong"), call, "unauthorized"],
  ]) {
    const result = await run(command);
    expect([result.code, result.json.error.code], command).toEqual([1, code]);
  }
  expect(readdirSync(home)).toEqual([]);
});
