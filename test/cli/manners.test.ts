import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { BIN, resultOf, spawnToolgrant } from "../support/cli.ts";
import { temporaryFolder } from "../support/folders.ts";
import { createGate } from "../support/gate.ts";
import { toolgrant } from "../support/in-process.ts";
import { grant } from "../support/manifests.ts";
import { text } from "../support/upstream.ts";
import { createWorld, governedTracker, governing } from "../support/world.ts";

test.each(["plan --bogus", "calls list --outcome foo", "revoke grant/a", "key"])(
  "with --json, the usage error of `%s` is JSON",
  async (command) => {
    const { code, json } = await toolgrant([...command.split(" "), "--json"]);

    expect([code, json.error.code]).toEqual([1, "usage"]);
  },
);

test("apply finishes its work when nobody reads its output", async () => {
  const world = await createWorld();
  world.put(...governing(await world.upstream()), grant());
  const child = spawnToolgrant(["apply", "--yes"], { cwd: world.dir, env: world.env });
  for (const stream of [child.stdout, child.stderr]) stream.destroy();

  expect(await once(child, "exit")).toEqual([0, null]);
  expect((await world.admin("status")).connectors).toMatchObject([{ state: "connected" }]);
});

test("an interrupted call still records its outcome", async () => {
  const gate = createGate();
  const tools = { get_issue: { run: () => gate.hold(text("open")) } };
  const { world, agent } = await governedTracker({ upstream: { tools } });
  const env = { ...world.env, TOOLGRANT_TOKEN: agent.key.token };
  const child = spawnToolgrant(["call", "tracker", "get_issue", '{"key": "A"}'], { env });
  await gate.reached;

  child.kill("SIGINT");
  await once(child.stderr, "data");
  gate.open();

  expect(await once(child, "exit")).toEqual([0, null]);
  expect(await world.receipts()).toMatchObject([{ outcome: "completed" }]);
});

test("drift reports what it can when the manifests are broken, and does not vouch for an old catalog", async () => {
  const { world } = await governedTracker();
  await world.sql("update observations set checked_at = checked_at - interval '2 days'");
  await world.sql("delete from objects where kind = 'Grant'");
  world.write({ "stray.yaml": "kind: [" });

  const { code, json } = await world.run("drift", "--json");

  expect(code).toBe(1);
  expect(json.drift).toMatchObject([{ type: "database", name: "reads" }]);
  expect(json.unchecked).toMatchObject([{ type: "git" }, { reason: expect.stringContaining("2d ago") }]);
});

test("a command that is given its directory works from one that has been deleted", async () => {
  const world = await createWorld();
  const command = [process.execPath, BIN, "-C", world.dir, "validate", "--json"];
  const options = { cwd: temporaryFolder(), env: { ...world.env, PATH: process.env.PATH } };
  world.put(...governing(await world.upstream()));

  const result = await resultOf(spawn("sh", ["-c", 'rmdir "$PWD" && exec "$@"', "sh", ...command], options));

  expect(result.code, result.stderr).toBe(0);
  expect(result.json.valid).toBe(true);
});
