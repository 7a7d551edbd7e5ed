import { describe, expect, test } from "vitest";
import { saveCredentialUses } from "../../src/io/postgres/tables/credentials.ts";
import { acquireLease } from "../../src/io/postgres/tables/leases.ts";
import { deleteUnusedDiscoveryRecords } from "../../src/io/postgres/tables/observations.ts";
import { canStepClock, steppingClock } from "../support/stepping-clock.ts";
import { governing } from "../support/world.ts";

const HOUR = 3_600;
const createWorld = steppingClock();

describe.runIf(canStepClock)("after the database's clock was ahead", () => {
  test("the lease of a controller that died then has ended", async () => {
    const world = await createWorld();
    const { db } = (await world.client()).local.control;
    const acquire = () => acquireLease(db, "sync", crypto.randomUUID());
    const isAlive = async () => (await world.admin("status")).controllerAlive;
    world.setClock(HOUR);
    await acquire();
    world.setClock(0);

    expect([await isAlive(), await acquire()]).toEqual([false, true]);
    expect([await isAlive(), await acquire()]).toEqual([true, false]);
  });

  test("a credential's last use is corrected, and an unused discovery record is deleted", async () => {
    const world = await createWorld();
    const { db } = (await world.client()).local.control;
    const auth = { type: "bearer", secret: { file: "tracker" } };
    world.secret("tracker", "a-token-for-tests");
    world.setClock(48 * HOUR);
    await world.apply(...governing(await world.upstream(), { connector: { auth } }));
    const [{ id }] = await world.sql("select id from credentials");
    await saveCredentialUses(db, new Map([[id, 0]]));
    world.setClock(0);

    await saveCredentialUses(db, new Map([[id, 0]]));
    await deleteUnusedDiscoveryRecords(db, []);

    expect(await world.sql("select from credential_uses where last_used_at <= now()")).toHaveLength(1);
    expect(await world.sql("select from observations")).toEqual([]);
  });
});
