import { expect, test } from "vitest";
import { discoverTarget } from "../../../src/control/connectors/discover.ts";
import { contactableTargets } from "../../../src/control/connectors/schedule.ts";
import { createClient } from "../../../src/sdk/index.ts";
import { grant } from "../../support/manifests.ts";
import { hasPostgres } from "../../support/postgres.ts";
import { callAs, dispatching } from "../../support/runs.ts";
import { eventually } from "../../support/world.ts";
import { stall } from "./sessions.ts";

test.runIf(hasPostgres)(
  "under serve, slow questions keep neither calls nor a revocation waiting",
  async () => {
    const { world, ana, key } = await dispatching({ grants: [grant()], brokers: 0 });
    const server = await world.start("serve");
    const { token } = await world.admin("key_create", { subject: "root", admin: true });
    const admin = createClient({ url: server.url, token });
    const read = async (holder) => (await callAs(server, holder, "get_issue", { key: "PAY-1" })).code;
    const waiting = async () =>
      (
        await world.sql(
          "select from pg_stat_activity where wait_event_type = 'Lock' and query like '%generate_series%' and datname = current_database()",
        )
      ).length;
    // Only this question reads that table, so it is as slow as the test likes.
    const release = await stall(world, "lock call_counts");

    const questions = Promise.all(Array.from({ length: 24 }, () => admin.callsActivity({})));
    await eventually(waiting).toBeGreaterThanOrEqual(3);
    expect([await read(ana), await read(await key("ben", "payments"))]).toEqual(["ok", "ok"]);
    expect(await createClient({ url: server.url, token: ana.token }).approvalsList({})).toMatchObject({
      approvals: [],
    });
    await admin.revoke({ target: "subject/ana", reason: "An incident." });
    expect([await read(ana), await waiting()]).toEqual(["revoked", 3]);

    await release();
    expect(await questions).toHaveLength(24);
  },
);

test.runIf(hasPostgres)("other work never gets the connections that are reserved for calls", async () => {
  const { world } = await dispatching({ brokers: 0 });
  const { db, callDb } = (await world.client()).local.control;
  const release = await stall(world, "lock call_counts");
  const waiting =
    "select count(*) from pg_stat_activity where wait_event_type = 'Lock' and datname = current_database()";

  const others = Promise.all(Array.from({ length: 20 }, () => db.query("select from call_counts")));
  await eventually(() => callDb.query(waiting)).toEqual([{ count: 7 }]);
  await expect(db.query("select 1", [], 50)).rejects.toMatchObject({ code: "store_unavailable" });

  await release();
  expect(await others).toHaveLength(20);
  // The query that gave up has not kept its turn.
  const again = await stall(world, "lock call_counts");
  const more = Promise.all(Array.from({ length: 7 }, () => db.query("select from call_counts")));
  await eventually(() => callDb.query(waiting)).toEqual([{ count: 7 }]);
  await Promise.all([again(), more]);
});

test.runIf(hasPostgres)("discoveries that wait to be recorded keep no revocation waiting", async () => {
  const { world, tracker } = await dispatching({ brokers: 0 });
  const { control } = (await world.client()).local;
  const [{ connection, target }] = contactableTargets(await control.states.fresh());
  const release = await stall(world, "select from versions where name = 'connections' for update");
  const listings = tracker.listings + 12;

  const discoveries = Promise.all(
    Array.from({ length: 12 }, () => discoverTarget(control, connection, target)),
  );
  await eventually(() => tracker.listings).toBe(listings);
  await eventually(() => control.callDb.query("select from pg_locks where not granted")).not.toEqual([]);

  expect(await world.admin("revoke", { target: "subject/ana", reason: "Now." })).toMatchObject({
    holds: [{ target: "subject/ana" }],
  });
  await release();
  expect(await discoveries).toEqual(Array(12).fill(undefined));
});
