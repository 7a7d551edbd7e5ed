import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { deleteExpiredRateUses, writeJournal } from "../../../src/io/postgres/tables/admission.ts";
import { grant } from "../../support/manifests.ts";
import { callAs, dispatching, runGrant } from "../../support/runs.ts";
import { canStepClock } from "../../support/stepping-clock.ts";
import { eventually } from "../../support/world.ts";
import { ownServer } from "./sessions.ts";

const HOUR = 3_600;
const LOST = { title: "Lost" };

async function stepping(grants) {
  const { postgres, place } = await ownServer({ fakeClock: true });
  const given = await dispatching({ world: place, grants });
  given.tracker.intercept(
    ({ params }, _req, res) => params?.arguments?.title === "Lost" && !!res.writeHead(502).end(),
  );
  return { ...given, setClock: postgres.setClock };
}

describe.runIf(canStepClock)("a step of the database's clock", () => {
  test.for([HOUR, -HOUR])("by %i s lets nothing past a rate, a lost write or a blocked run", async (step) => {
    const limited = grant("reads", { rate: "2/minute" });
    const { world, setClock, start, read, call, key, ana } = await stepping([
      limited,
      grant("writes", { tools: ["create_issue"] }),
      runGrant(),
    ]);
    const [ben, run] = [await key("ben", "payments"), await start()];
    const write = async (holder) => (await call(holder, "create_issue", LOST)).code;
    expect([await read(ana), await read(ana), await write(ana)]).toEqual(["ok", "ok", "outcome_unknown"]);

    setClock(step);
    await deleteExpiredRateUses((await world.client()).local.control.db);
    expect([await read(ana), await write(ana)]).toEqual(["rate_limited", "run_blocked"]);
    expect([await read(ben), await read(ben)]).toEqual(["ok", "ok"]);
    expect([await write(ben), await write(run)]).toEqual(["outcome_unknown", "outcome_unknown"]);
    expect(await read(run)).toBe("run_blocked");

    setClock(0);
    expect([await read(ben), await write(ben), await read(run)]).toEqual([
      "rate_limited",
      "run_blocked",
      "run_blocked",
    ]);
    expect(await world.sql("select from rate_uses where until > now() + interval '1 minute'")).toEqual([]);
  });

  test.for([HOUR, -HOUR])("by %i s, during which a broker starts, lets nothing past a rate", async (step) => {
    const { world, setClock, read, key, ana } = await stepping([grant("reads", { rate: "1/minute" })]);
    const ben = await key("ben", "payments");
    expect(await read(ana)).toBe("ok");

    setClock(step);
    const misled = await world.start("broker");
    const readThere = async (holder) => (await callAs(misled, holder, "get_issue", { key: "PAY-1" })).code;

    expect([await readThere(ana), await readThere(ben)]).toEqual(["rate_limited", "ok"]);
    expect([await read(ana), await read(ben), await readThere(ben)]).toEqual(Array(3).fill("rate_limited"));
  });

  test.for([HOUR, -HOUR])(
    "by %i s that lasts lets no more than one window past a rate, on brokers that disagree",
    async (step) => {
      const { world } = await dispatching({ brokers: 0 });
      const { db, states } = (await world.client()).local.control;
      const { version } = await states.current();
      const guard = { locks: ["r"], rates: ["r"], rate_calls: [1], rate_windows: [60_000] };
      async function admit(behind) {
        const event = { invocationId: randomUUID(), subject: "ana", tool: "t", lifetime: 1_000, body: "{}" };
        return (
          await writeJournal(db, [{ version, guard, event }], [], {
            time: Date.now() - behind * 1_000,
            doubt: 0,
          })
        )[0];
      }

      const verdicts = [];
      for (const behind of [0, step, 0, step, 0, step]) verdicts.push(await admit(behind));

      expect(verdicts).toEqual(["admitted", ...Array(5).fill("rate_limited")]);
    },
  );

  test("back revives no key that has expired", async () => {
    const { world, setClock, read, ana } = await stepping([grant()]);
    expect(await read(ana)).toBe("ok");
    await world.sql("update keys set expires_at = now() - interval '5 seconds'");

    setClock(-HOUR);

    expect(await read(ana)).toBe("unauthorized");
  });

  test("ahead, which a broker took for the time, keeps nobody limited for that long", async () => {
    const { world, setClock, read, ana } = await stepping([grant("reads", { rate: "1/second" })]);
    setClock(HOUR);
    const misled = await world.start("broker");
    expect((await callAs(misled, ana, "get_issue", { key: "PAY-1" })).code).toBe("ok");

    setClock(0);

    expect(await read(ana)).toBe("rate_limited");
    await eventually(() => read(ana)).toBe("ok");
  });
});
