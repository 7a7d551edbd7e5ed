import { Errors } from "typebox/schema";
import { expect, test } from "vitest";
import { invoke } from "../../../src/control/operations/invoke.ts";
import { OPERATIONS } from "../../../src/control/operations/list.ts";
import { createWorld, governedTracker } from "../../support/world.ts";

const CHANGING = ["sync", "suspend", "resume", "revoke", "disable", "restore", "key_create", "key_revoke"];

test("every operation answers in its declared shape, and each that changes something is audited", async () => {
  const { world, agent } = await governedTracker({
    upstream: { headers: { authorization: "Bearer s3cret-one" } },
  });
  const { invocationId } = (await agent.call("tracker__get_issue", { key: "A" }))._meta["toolgrant/receipt"];
  await agent.call("nothing");
  const hold = { target: "grant/reads", reason: "incident" };
  const inputs = {
    catalog_tools: { connector: "tracker" },
    sync: { acceptRewind: "abcdef0" },
    sync_progress: { request: 1 },
    revoke: hold,
    restore: hold,
    disable: { connector: "tracker", reason: "incident" },
    key_create: { subject: "ben" },
    key_revoke: { id: agent.key.id },
    calls_show: { invocationId },
    explain: { connector: "tracker", tool: "get_issue", subject: "ana" },
    access: { inactive: true },
    unused: { since: "2999-01-01T00:00:00Z" },
  };

  for (const { name, output } of OPERATIONS) {
    const answer = JSON.parse(JSON.stringify(await world.admin(name, inputs[name])));
    expect(Errors(output, answer)[1], name).toEqual([]);
  }

  const { acts } = await world.admin("history");
  expect(acts.slice(0, CHANGING.length).reverse()).toMatchObject(
    CHANGING.map((action) => ({ action, by: expect.stringMatching(/^local:/) })),
  );
  expect(JSON.stringify(acts)).not.toContain("tg_");
});

test("no operation answers a caller who is not an administrator", async () => {
  const { control } = (await (await createWorld()).client()).local;
  const ana = { subject: "ana", groups: ["payments"], admin: false, keyId: "1" };

  for (const { name } of OPERATIONS) {
    await expect(invoke(control, ana, name, {}), name).rejects.toMatchObject({ code: "forbidden" });
  }
});

test.each([
  ["key_create", { subject: "corp:ana" }],
  ["key_create", { subject: "ana\u0000" }],
  ["key_create", { subject: "ana", ttl: "0s" }],
  ["key_create", { subject: "ana", role: "admin" }],
  ["revoke", { target: "run/1", reason: "x" }],
  ["revoke", { target: "subject/ana", reason: "" }],
  ["calls_list", { since: "2026-02-30T00:00:00Z" }],
])("%s refuses %j, and changes nothing", async (name, input) => {
  const world = await createWorld();

  await expect(world.admin(name, input)).rejects.toMatchObject({ code: "invalid_input" });
  expect((await world.admin("history")).acts).toEqual([]);
});
