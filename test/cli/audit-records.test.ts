import { once } from "node:events";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { recordsOf } from "../control/audit/records.ts";
import { trailWorld } from "../control/audit/trail.ts";
import { spawnToolgrant } from "../support/cli.ts";
import { startInProcess, toolgrant } from "../support/in-process.ts";
import { hasPostgres } from "../support/postgres.ts";
import { startPostgres } from "../support/postgres-server.ts";
import { eventually } from "../support/world.ts";

const EXPORT = ["audit", "export", "--format", "records"];
const parseLines = ({ stdout }) => stdout.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
const idsOf = (records) => records.map(({ id }) => id);

function follow(env, flags = [], launch = startInProcess) {
  const child = launch([...EXPORT, "--follow", ...flags], { env });
  const follower = { child, records: [], notes: "", exited: once(child, "exit").then(([code]) => code) };
  createInterface(child.stdout).on("line", (line) => follower.records.push(JSON.parse(line)));
  child.stderr.on("data", (chunk) => {
    follower.notes += chunk;
  });
  onTestFinished(() => void child.kill());
  return follower;
}

test("records are exported by time and by number, from the database and through a server", async () => {
  const world = await trailWorld();
  await world.acts(2_100, "2020-06-01");
  await world.acts(2_100, "2021-06-01");
  const { token } = await world.admin("key_create", { subject: "auditor", admin: true });
  const remote = { TOOLGRANT_URL: (await world.start("serve")).url, TOOLGRANT_TOKEN: token };
  const all = idsOf(await recordsOf(world, "", { checked: false }));

  for (const env of [world.env, remote]) {
    const exported = async (...flags) => idsOf(parseLines(await toolgrant([...EXPORT, ...flags], { env })));
    expect(await exported("--include", "arguments,results")).toEqual(all);
    expect(await exported("--since", "2021-01-01", "--before", "2022-01-01")).toEqual(
      all.slice(2_100, 4_200),
    );
    expect(await exported("--after", "4199")).toEqual(all.slice(4_199));
    expect(await exported("--follow", "--before", "2021-01-01")).toEqual(all.slice(0, 2_100));
  }

  await world.admin("audit_prune", { before: "2021-01-01T00:00:00Z" });
  const errorOf = async (...flags) => (await world.run("audit", "export", ...flags)).stderr;
  expect(await errorOf("--format", "records", "--after", "5", "--follow")).toContain("--after 2100");
  expect(await errorOf("--follow")).toContain("Add --format records.");
  expect(await errorOf("--format", "records", "--include", "secrets")).toContain("Give arguments, results");
});

test.skipIf(!hasPostgres)(
  "following outlasts the database and the server, and misses and repeats nothing",
  async () => {
    const postgres = await startPostgres();
    onTestFinished(postgres.stop);
    const world = await trailWorld({ database: { TOOLGRANT_DATABASE_URL: postgres.url }, migrated: false });
    const { token } = await world.admin("key_create", { subject: "auditor", admin: true });
    const server = await world.start("serve");
    const followers = [world.env, { TOOLGRANT_URL: server.url, TOOLGRANT_TOKEN: token }].map((env) =>
      follow(env),
    );
    const waiting = follow(world.env, ["--since", "2990-01-01"]);
    const counts = () => followers.map(({ records }) => records.length);
    await eventually(counts).toEqual([1, 1]);
    await world.acts(1);
    await eventually(counts).toEqual([2, 2]);

    await postgres.halt();
    for (const follower of followers) await eventually(() => follower.notes).toContain("Trying again");
    await postgres.restart();
    await server.stop();
    await world.acts(2);
    await world.start("serve", "--listen", new URL(server.url).host);
    await world.acts(1, "2999-01-01");
    await eventually(counts).toEqual([5, 5]);
    await eventually(() => waiting.records).toMatchObject([{ at: expect.stringMatching(/^299[89]/) }]);

    const all = await recordsOf(world);
    for (const follower of followers) {
      follower.child.kill("SIGINT");
      expect([await follower.exited, follower.records]).toEqual([0, all]);
      await eventually(() => follower.notes).toContain(`--after ${all.at(-1).seq}.`);
    }
  },
);

test("following ends when its reader has gone", async () => {
  const world = await trailWorld();
  await world.acts(1);
  const follower = follow(world.env, [], spawnToolgrant);
  await eventually(() => follower.records).toHaveLength(1);

  follower.child.stdout.destroy();
  await world.acts(1);

  expect([await follower.exited, follower.notes]).toEqual([0, ""]);
});
