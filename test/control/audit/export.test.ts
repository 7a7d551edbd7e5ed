import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { toolgrant } from "../../support/in-process.ts";
import { LATER, trailWorld } from "./trail.ts";

const MANUAL = readFileSync(new URL("../../../docs/audit.md", import.meta.url), "utf8");
const CHECKER = /```js\n(.*?)```/s.exec(MANUAL)[1];
const recompute = (input) =>
  spawnSync(process.execPath, ["--input-type=module", "-e", CHECKER], { input, encoding: "utf8" });

test("the manual's script recomputes the head from exports alone, across a prune, and sees an edit", async () => {
  const world = await trailWorld();
  await world.acts(1_500, "2020-01-01");
  await world.sql("insert into events (kind, subject, body) values ('act', $1, $2)", [
    "é😀\u202e\u009b",
    JSON.stringify({ text: '\0\ud800"\\\n' }),
  ]);
  await world.acts(1_200);

  const old = await world.run("audit", "export", "--before", "30d");
  await world.admin("audit_prune", { before: "2021-01-01T00:00:00Z" });
  const { token } = await world.admin("key_create", { subject: "auditor", admin: true });
  const env = { TOOLGRANT_URL: (await world.start("serve")).url, TOOLGRANT_TOKEN: token };
  const rest = await toolgrant(["audit", "export", "--after", "1500"], { env });
  const whole = old.stdout + rest.stdout;

  expect(recompute(whole).stdout.trim()).toBe((await world.verify()).head);
  expect(whole).not.toMatch(/[\u202e\u009b]/);
  expect(recompute(whole.replace("😀", ""))).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("Event 1501"),
  });
  expect(recompute(whole.replace(/^\{"seq":77,.*\n/m, "")).stderr).toContain("Event 78");
  await expect(world.admin("audit_export", { after: 1_000 })).rejects.toMatchObject({ code: "pruned" });
});

test("times choose an unbroken stretch, and pages are bounded in bytes", async () => {
  const world = await trailWorld();
  for (const year of [2020, 2022, 2021, 2023, 2025, 2023]) await world.acts(1, `${year}-06-01`);
  await world.sql(
    "insert into events (kind, body) select 'act', repeat('x', 500000) from generate_series(1, 12)",
  );
  const numbers = async (input) => (await world.admin("audit_export", input)).events.map(({ seq }) => seq);

  expect(await numbers({ since: "2022-01-01T00:00:00Z", before: "2024-01-01T00:00:00Z" })).toEqual([2, 3, 4]);
  expect(await numbers({ since: LATER })).toEqual([]);
  expect(await numbers({ after: 6 })).toEqual([7, 8, 9, 10, 11]);
  expect(await world.verify()).toMatchObject({ valid: true, verified: 18 });
});

test("a caller's text stays text in CSV", async () => {
  const world = await trailWorld();
  await world.sql(
    "insert into events (at, kind, subject, tool, body) values ('2026-01-01Z', 'call', '=1+1', $1, $2)",
    ['@a,"b"\r\n', '{"a":"\u202e"}'],
  );

  const { stdout } = await world.run("audit", "export", "--format", "csv");

  expect(stdout.split("\n")).toEqual([
    "seq,at,kind,invocation,subject,run,connector,tool,grant_name,outcome,body,hash",
    `1,2026-01-01T00:00:00+00:00,call,,'=1+1,,,"'@a,""b""\\u{d}\\u{a}",,,"{""a"":""\\u202e""}",${(await world.verify()).head.slice(2)}`,
    "",
  ]);
});
