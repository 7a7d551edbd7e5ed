import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { sealEvents } from "../../../../src/control/audit/seal.ts";
import { countMoreCalls, readCallCounts } from "../../../../src/io/postgres/tables/call-counts.ts";
import { hasPostgres, STORES } from "../../../support/postgres.ts";
import { createWorld } from "../../../support/world.ts";

/** Old enough that no wait of a few seconds could be what holds it back. */
const REFUSAL = `insert into events (at, kind, outcome, body)
  values (now() - interval '1 minute', 'call', 'denied', '{}')`;

async function countingWorld(store = undefined) {
  const world = await createWorld({ store });
  const { db } = (await world.client()).local.control;
  return {
    world,
    db,
    async sealAndCount() {
      await sealEvents(db);
      while (await countMoreCalls(db));
    },
    /** The refusals in the table of counts, and those that a chart shows. */
    async refusals() {
      const [{ stored }] = await db.query("select coalesce(sum(calls), 0) as stored from call_counts");
      return { stored, shown: (await readCallCounts(db, 3)).reduce((sum, { denied }) => sum + denied, 0) };
    },
  };
}

test.for(STORES)("calls are shown at once, and counted when they are sealed (%s)", async (store) => {
  const { db, sealAndCount, refusals } = await countingWorld(store);
  await db.query(REFUSAL);

  expect(await countMoreCalls(db)).toBe(false);
  expect(await refusals()).toEqual({ stored: 0, shown: 1 });
  await sealAndCount();
  expect(await refusals()).toEqual({ stored: 1, shown: 1 });
});

test("a count that the previous release took past the sealed events goes on from there", async () => {
  const { db, sealAndCount, refusals } = await countingWorld();
  await db.query(REFUSAL);
  await db.query("insert into call_counts select date_bin('1 hour', at, 'epoch'), 'denied', 1 from events");
  await db.query("update counted set seq = (select max(seq) from events)");
  await db.query(REFUSAL);

  expect(await countMoreCalls(db)).toBe(false);
  await sealAndCount();
  expect(await refusals()).toEqual({ stored: 2, shown: 2 });
});

test.runIf(hasPostgres)("a call that commits after a later one is still counted", async () => {
  const { world, db, sealAndCount, refusals } = await countingWorld();
  const late = new pg.Client(world.env.TOOLGRANT_DATABASE_URL);
  await late.connect();
  onTestFinished(() => late.end());
  await late.query(`begin; ${REFUSAL}`);
  await db.query(REFUSAL);

  await sealAndCount();
  expect(await refusals()).toEqual({ stored: 0, shown: 1 });
  await late.query("commit");
  await sealAndCount();
  expect(await refusals()).toEqual({ stored: 2, shown: 2 });
});
