// Every broker and controller of the other tests runs under these roles too, which shows that they suffice.
import { describe, expect, test } from "vitest";
import { PRIVILEGES } from "../../../src/io/postgres/roles.ts";
import { toolgrant } from "../../support/in-process.ts";
import { hasPostgres } from "../../support/postgres.ts";
import { runSql } from "../../support/postgres-server.ts";
import { createWorld, governedTracker } from "../../support/world.ts";

const DESIRED = ["generations", "changes", "objects", "head", "commit_holds", "holds", "keys", "credentials"];
const ON_THE_TRAIL = [
  "update events set subject = 'nobody'",
  "truncate events",
  "insert into events (seq, kind, body) overriding system value values (0, 'act', '{}')",
  "insert into events (at, kind, body) values ('2001-01-01', 'act', '{}')",
  "update seals set hash = digest",
  "alter table events disable trigger all",
  "drop function refuse_change cascade",
  "set session_replication_role = replica",
  "delete from toolgrant_schema",
];

async function allowedOf(url, statements) {
  const allowed = [];
  for (const sql of statements) {
    if ((await runSql(url, sql).catch(({ code }) => code)) !== "42501") allowed.push(sql);
  }
  return allowed;
}

test("every table has its privileges, and so is copied by a move", async () => {
  const world = await createWorld();
  const tables = await world.sql("select tablename from pg_tables where schemaname = current_schema()");

  expect(tables.map(({ tablename }) => tablename).sort()).toEqual(
    [...Object.keys(PRIVILEGES), "toolgrant_schema"].sort(),
  );
});

describe.runIf(hasPostgres)("on PostgreSQL", () => {
  test("a broker's role cannot change desired state or the trail, nor a controller's rewrite history", async () => {
    const { world, agent } = await governedTracker();
    await agent.call("tracker__get_issue", { key: "PAY-1" });
    const { head } = await world.json("audit", "verify");
    const [broker, controller] = await Promise.all(["broker", "controller"].map(world.envOf));

    const asBroker = await allowedOf(broker.TOOLGRANT_DATABASE_URL, [
      ...DESIRED.flatMap((table) => [`insert into ${table} default values`, `delete from ${table}`]),
      "update objects set body = '{}'",
      "update head set owner = null",
      "update holds set ended_at = now()",
      "update keys set admin = true",
      "update credentials set origin = 'https://other.example'",
      "update approvals set approved = true",
      "update runs set expires_at = 'infinity'",
      "select from console_sessions",
      "update chain set checkpoint_seq = head_seq",
      "delete from events",
      "delete from seals",
      ...ON_THE_TRAIL,
    ]);
    const asController = await allowedOf(controller.TOOLGRANT_DATABASE_URL, [
      "update generations set applied_by = 'nobody'",
      "delete from changes",
      ...ON_THE_TRAIL,
    ]);
    const revoked = await toolgrant(["revoke", "grant/reads", "--reason", "x", "--json"], { env: broker });

    expect({ asBroker, asController }).toEqual({ asBroker: [], asController: [] });
    expect(revoked.json.error).toMatchObject({ code: "store_forbidden" });
    expect(await world.json("audit", "verify")).toMatchObject({ head });
  });

  test("a controller's role is enough for an administrator's commands", async () => {
    const { world, agent } = await governedTracker({
      upstream: { headers: { authorization: "Bearer s3cret" } },
    });
    await agent.call("tracker__get_issue", { key: "PAY-1" });
    world.write({ "grants/reads.yaml": "" });
    const env = await world.envOf("controller");

    for (const command of [
      "apply --yes",
      "keyring rotate",
      "disable tracker --clear-secret --reason leak",
      "restore connector/tracker --reason over",
      `key revoke ${agent.key.id}`,
      "database restored --yes",
      `audit prune --yes --before ${new Date().toISOString()}`,
    ]) {
      const { code, stderr } = await toolgrant(command.split(" "), { cwd: world.dir, env });
      expect(code, `${command}: ${stderr}`).toBe(0);
    }
  });

  test("migrate takes back what was granted by hand, and refuses a role that it cannot limit", async () => {
    const world = await createWorld();
    const url = (await world.envOf("broker")).TOOLGRANT_DATABASE_URL;
    await world.sql("grant all on holds to test_broker");
    await world.sql("grant update (admin) on keys to test_broker");
    const refusal = async (...flags) => (await world.run("migrate", ...flags, "--json")).json.error.message;

    await world.json("migrate", "--broker-role", "test_broker");

    expect(await allowedOf(url, ["delete from holds", "update keys set admin = true"])).toEqual([]);
    expect(await refusal("--broker-role", "postgres")).toContain("nothing can limit it");
    expect(await refusal("--controller-role", 'x"; drop table keys')).toContain("does not exist");
    const own = await toolgrant(["migrate", "--controller-role", "test_broker"], {
      env: await world.envOf("broker"),
    });
    expect([own.code, own.stderr]).toEqual([1, expect.stringContaining("Only the owner")]);
  });
});
