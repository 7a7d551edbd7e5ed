import fc from "fast-check";
import { expect, test } from "vitest";
import { recordAdminEvent } from "../../../src/io/postgres/tables/admin-events.ts";
import { createGate } from "../../support/gate.ts";
import { STORES } from "../../support/postgres.ts";
import { startReceiver } from "../../support/sinks.ts";
import { sinkScene, upTo } from "./scene.ts";

const has = ({ records }, wanted) => records.some(({ admin }) => wanted(admin?.details.n));

test.for(STORES)("a backlog arrives in order, in requests of bounded size (%s)", async (store) => {
  const { receiver, notes, deliver, received, status } = await sinkScene({}, { store });
  await notes(2_300);
  await notes(200, 2_301, 10_000);
  expect((await status()).lagEvents).toBeGreaterThanOrEqual(2_500);

  await deliver();
  await deliver();

  expect(received()).toEqual(upTo(2_500));
  expect(receiver.requests.length).toBeLessThan(15);
  for (const { records, body, headers } of receiver.requests) {
    expect(records.length).toBeLessThanOrEqual(1_000);
    expect(Buffer.byteLength(body)).toBeLessThanOrEqual(1_000_000);
    expect(headers["content-type"]).toBe("application/x-ndjson");
  }
  expect(await status()).toMatchObject({
    state: "delivering",
    delivered: 2_500,
    lagEvents: 0,
    lagSeconds: 0,
  });
});

test("a failing Sink backs off, honours Retry-After, follows no redirect, and loses nothing", async () => {
  const { receiver, notes, deliver, received, status, skipBackoff, logs } = await sinkScene();
  const elsewhere = await startReceiver();
  await notes(3);
  const inTenMinutes = new Date(Date.now() + 600_000).toUTCString();
  const answers = [
    [[503], 1],
    [[503], 2],
    [[307, { location: elsewhere.url }], 4],
    [[429, { "retry-after": "120" }], 120],
    [[503, { "retry-after": inTenMinutes }], 570],
    [[429, { "retry-after": "soon" }], 32],
    [[404], 60],
    [[429, { "retry-after": "99999999999" }], 3_600],
  ];

  for (const [answer, seconds] of answers) {
    receiver.answer = () => answer;
    await deliver();
    await deliver();
    expect(await status()).toMatchObject({ state: "failing", problem: { code: "sink_refused" } });
    const wait = await skipBackoff();
    expect(wait).toBeGreaterThanOrEqual(seconds - 0.01);
    expect(wait).toBeLessThan(seconds + 40);
  }
  receiver.answer = (_, response) => void response.destroy();
  await deliver();
  expect(await status()).toMatchObject({ problem: { code: "fetch_failed" }, delivered: 0, skipped: 0 });
  await skipBackoff();
  receiver.answer = () => 204;
  await deliver();

  expect(received()).toEqual([1, 2, 3]);
  expect(new Set(receiver.requests.map(({ body }) => body)).size).toBe(1);
  expect(elsewhere.requests).toEqual([]);
  expect(await status()).toMatchObject({ state: "delivering", problem: null, retryAt: null, delivered: 3 });
  expect(logs.filter(({ problem }) => problem?.message.includes("503"))).toHaveLength(2);
  expect(logs.at(-1).msg).toBe("A Sink works again.");
});

test("a Sink is retried at once if the clock has stepped back since it failed", async () => {
  const { world, notes, deliver, received } = await sinkScene();
  await notes(1);
  await world.sql("update sinks set failed_at = now(), retry_at = now() + interval '30 minutes'");
  await deliver();
  expect(received()).toEqual([]);
  await world.sql("update sinks set failed_at = now() + interval '29 minutes'");
  await deliver();
  expect(received()).toEqual([1]);
});

test("a refused batch is halved, and only the records at fault are skipped, logged and counted", async () => {
  const { receiver, notes, deliver, received, status, logs } = await sinkScene();
  await notes(100);
  receiver.answer = (request) => {
    if (request.records.length > 30) return 413;
    return has(request, (n) => n === 17 || n === 100) ? 400 : 200;
  };

  await deliver();

  expect(received()).toEqual(upTo(99).filter((n) => n !== 17));
  expect(await status()).toMatchObject({ state: "delivering", delivered: 98, skipped: 2, lagEvents: 0 });
  const refused = receiver.requests.filter(({ status, records }) => status === 400 && records.length === 1);
  expect(logs.map(({ record }) => record.id)).toEqual(refused.map(({ records }) => records[0].id));
});

test("a receiver that refuses everything costs 20 records, and then one for each backoff", async () => {
  const { receiver, notes, deliver, received, status, skipBackoff } = await sinkScene();
  await notes(100);
  receiver.answer = () => 400;

  await deliver();
  expect(await status()).toMatchObject({ state: "failing", skipped: 20 });
  expect(await skipBackoff()).toBeGreaterThan(59);
  await deliver();
  await skipBackoff();
  receiver.answer = () => 200;
  await deliver();

  expect(received()).toEqual(upTo(100).slice(21));
  expect(await status()).toMatchObject({ state: "delivering", skipped: 21, delivered: 79 });
});

test("whatever a receiver answers, what it has not refused alone arrives once and in order", async () => {
  const { receiver, notes, deliver, received, status, skipBackoff } = await sinkScene();
  let written = 0;
  const statuses = fc.array(fc.constantFrom(200, 200, 400, 413, 429, 500), { maxLength: 15 });
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 12 }), statuses, async (amount, answers) => {
      const left = [...answers];
      receiver.answer = () => left.shift() ?? 200;
      await notes(amount, written + 1);
      written += amount;
      do {
        await skipBackoff();
        await deliver();
      } while ((await status()).lagEvents > 0);

      const alone = receiver.requests.filter(
        ({ status, records }) => [400, 413].includes(status) && records.length === 1,
      );
      const skipped = alone.map(({ records }) => records[0].admin.details.n);
      expect(received()).toEqual(upTo(written).filter((n) => !skipped.includes(n)));
      expect(await status()).toMatchObject({ skipped: skipped.length, delivered: written - skipped.length });
    }),
    { seed: 17, numRuns: 15 },
  );
});

test("a controller that was overtaken repeats its batch, and does not move the cursor back", async () => {
  const { receiver, notes, deliver, received, status } = await sinkScene();
  const gate = createGate();
  await notes(2);
  receiver.answer = () => gate.hold(200);
  const overtaken = deliver();
  await gate.reached;
  receiver.answer = () => 200;
  await notes(2, 3);
  await deliver();
  gate.open();
  await overtaken;
  await deliver();

  expect(received()).toEqual([1, 2, 1, 2, 3, 4]);
  expect(new Set(receiver.records().map(({ id }) => id)).size).toBe(4);
  expect(await status()).toMatchObject({ delivered: 4, lagEvents: 0 });
});

test("a refusal that comes after a commit has mended the Sink costs no record and no wait", async () => {
  const { receiver, notes, deliver, received, put } = await sinkScene();

  for (const [index, refusal] of [[400], [429, { "retry-after": "3000" }]].entries()) {
    const gate = createGate();
    await notes(1, index + 1);
    receiver.answer = () => gate.hold(refusal);
    const outdated = deliver();
    await gate.reached;
    await put({ url: `${receiver.url}?mended=${index}` });
    gate.open();
    await outdated;
    receiver.answer = () => 200;
    await deliver();

    expect(received()).toEqual(upTo(index + 1));
  }
});

test("no text makes a line that a strict reader refuses or splits, and an export has the same line", async () => {
  const { world, receiver, deliver } = await sinkScene();
  const details = { "\ud83d": ["\udc00😀\ud83d", "\\ud83d \\\ud83d", "a\u0085b\u2028c\u2029\0"] };
  await recordAdminEvent(world.db, "ana", "note", details);

  await deliver();

  const [{ body, records }] = receiver.requests;
  expect(records[0].admin.details).toEqual({
    "\ufffd": ["\ufffd😀\ufffd", "\\ud83d \\\ufffd", "a\u0085b\u2028c\u2029\0"],
  });
  expect(body).not.toMatch(/[\u0085\u2028\u2029]/);
  expect((await world.run("audit", "export", "--format", "records")).stdout).toContain(body);
});

test("a Sink starts when it is applied, keeps its place when it changes, and starts anew after it was deleted", async () => {
  const { world, receiver, notes, deliver, received, put, status } = await sinkScene();
  await notes(1);
  receiver.answer = () => [429, { "retry-after": "3000" }];
  await deliver();
  receiver.answer = () => 200;
  await put({ url: `${receiver.url}?mended` });
  await deliver();
  expect(received()).toEqual([1]);
  expect(receiver.requests.at(-1).url).toBe("/ingest?mended");

  await notes(1, 2);
  world.write({ "sinks/siem.yaml": "" });
  await world.json("apply", "--yes", "--allow-prune");
  expect(await status()).toBeUndefined();
  await notes(1, 3);
  await put();
  await notes(1, 4);
  await deliver();
  expect(received()).toEqual([1, 4]);
});

test("a burst is one Slack message, and the next comes no sooner than a second later", async () => {
  const { receiver, notes, deliver, status } = await sinkScene({ format: "slack" });
  await notes(2_500);

  await deliver();

  const [first, second, ...more] = receiver.requests;
  expect(more).toEqual([]);
  expect(first.headers["content-type"]).toBe("application/json");
  expect(JSON.parse(first.body).blocks.length).toBeGreaterThan(0);
  expect(second.at - first.at).toBeGreaterThanOrEqual(990);
  expect(await status()).toMatchObject({ delivered: 2_500 });
});
