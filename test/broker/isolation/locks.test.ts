import { describe, expect, test } from "vitest";
import { createGate } from "../../support/gate.ts";
import { grant } from "../../support/manifests.ts";
import { hasPostgres } from "../../support/postgres.ts";
import { callAs, dispatching, runGrant, tally } from "../../support/runs.ts";
import { text } from "../../support/upstream.ts";
import { eventually } from "../../support/world.ts";
import { stall, tracked } from "./sessions.ts";

const times = (count, work) => Promise.all(Array.from({ length: count }, (_, n) => work(n)));

describe.runIf(hasPostgres)("while another process", () => {
  test("keeps a run's lock, only that run waits, and its calls go on once it is free", async () => {
    const { world, tracker, start, read, call, as, ana } = await dispatching({
      grants: [runGrant(), grant()],
    });
    const [stuck, other] = [await start(), await start()];
    // This name fell on the same one of the 1,024 locks that names used to share.
    const [{ neighbour }] = await world.sql(
      `select n::text as neighbour from generate_series(1, 100000) n
       where hashtext(n::text) & 1023 = hashtext($1) & 1023 limit 1`,
      [other.id],
    );
    expect(await read(stuck)).toBe("ok");
    const release = await stall(world, `select lock_names(array['${stuck.id}', '${neighbour}'])`);

    const waiting = tracked(times(30, () => call(stuck, "get_issue", { key: "STUCK" })));
    for (let round = 0; round < 10; round++) {
      expect(await Promise.all([read(ana), read(other)])).toEqual(["ok", "ok"]);
    }
    expect(await as(ana, "run_finish", { id: other.id })).toMatchObject({ state: "finished" });
    expect([waiting.isDone, tracker.calls.length]).toEqual([false, 21]);

    await release();
    expect(tally(await waiting.result)).toEqual({ ok: 30 });
    expect((await world.admin("run_list")).runs).toMatchObject([{ calls: 10 }, { calls: 31 }]);
  });

  test("keeps a run's lock for good, its call is refused with a receipt, and is never sent", async () => {
    const { world, tracker, start, call } = await dispatching();
    const stuck = await start();
    await stall(world, `select lock_names(array['${stuck.id}'])`);

    const { code, id } = await call(stuck, "get_issue", { key: "PAY-1" });

    expect([code, tracker.calls]).toEqual(["overloaded", []]);
    expect(await world.admin("calls_show", { invocationId: id })).toMatchObject({ outcome: "denied", code });
  });

  test("keeps the locks of many runs, finishing those uses up no connection that others need", async () => {
    const { world, start, read } = await dispatching();
    const stuck = await times(8, () => start());
    const release = await stall(world, `select lock_names('{${stuck.map(({ id }) => id)}}')`);

    const finishing = tracked(Promise.all(stuck.map(({ id }) => world.admin("run_finish", { id }))));
    await eventually(() => world.sql("select from pg_locks where not granted")).not.toEqual([]);
    expect(await read(await start())).toBe("ok");
    expect(finishing.isDone).toBe(false);

    await release();
    expect((await finishing.result).map(({ state }) => state)).toEqual(Array(8).fill("finished"));
  });

  test("is closing an overdue call, its late outcome keeps no other call waiting", async () => {
    const gate = createGate();
    const upstream = {
      tools: { get_issue: { run: ({ key }) => (key === "SLOW" ? gate.hold(text("open")) : text("open")) } },
    };
    const { world, read, ana } = await dispatching({ grants: [grant()], upstream });
    const late = read(ana, "SLOW");
    await gate.reached;
    await world.sql("update open_calls set deadline = now()");
    const release = await stall(world, "delete from open_calls");

    gate.open();

    expect([await late, await read(ana)]).toEqual(["ok", "ok"]);
    await release();
    expect(await world.receipts({ outcome: "completed" })).toHaveLength(2);
  });

  test("is deciding an approval again, only the call that would spend it waits", async () => {
    const approved = grant("writes", { tools: ["create_issue"], approval: { by: ["leads"] } });
    const { world, read, call, as, key, ana } = await dispatching({ grants: [grant(), approved] });
    const write = () => call(ana, "create_issue", { title: "Refund" });
    const { approvalId: id } = await write();
    await as(await key("lee", "leads"), "approvals_approve", { id });
    const release = await stall(world, "select from approvals for update");

    const waiting = tracked(write());
    for (let round = 0; round < 10; round++) expect(await read(ana)).toBe("ok");
    expect(waiting.isDone).toBe(false);

    await release();
    expect((await waiting.result).code).toBe("ok");
  });
});

test("a receipt that the database rejects fails its own call, and no other of its batch", async () => {
  const { world, tracker, brokers, key, read, ana } = await dispatching({ grants: [grant()] });
  const odd = await key("odd", "payments");
  expect([await read(ana), await read(odd)]).toEqual(["ok", "ok"]);
  await world.sql("alter table events add check (subject <> 'odd') not valid");

  const replies = await times(60, (n) =>
    callAs(brokers[0], n % 10 ? ana : odd, "get_issue", { key: "PAY-1" }),
  );

  expect(tally(replies)).toEqual({ ok: 54, http_500: 6 });
  expect(tracker.calls).toHaveLength(56);
});
