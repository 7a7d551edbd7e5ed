import { expect, test } from "vitest";
import { grant } from "../../support/manifests.ts";
import { STORES } from "../../support/postgres.ts";
import { dispatching, runGrant } from "../../support/runs.ts";
import { text } from "../../support/upstream.ts";

const LATER = "2100-01-01T00:00:00Z";
const ids = (receipts) => receipts.map(({ invocationId }) => invocationId);

/** The tracker answers 503 to a call with the key LOST, and far too much to one with the key HUGE. */
async function losing(options) {
  const run = ({ key }) => text(key === "HUGE" ? "x".repeat(300_000) : "open");
  const given = await dispatching({
    upstream: { tools: { get_issue: { run } } },
    grants: [grant("keys", { tools: ["get_issue", "create_issue"] }), runGrant()],
    ...options,
  });
  given.tracker.intercept(
    ({ params }, _req, res) => params?.arguments?.key === "LOST" && !!res.writeHead(503).end(),
  );
  return given;
}

test.for(STORES)("a lost read that blocks no run needs nobody (%s)", async (store) => {
  const { world, call, start, ana } = await losing({
    world: { store },
    role: { onUnresolved: "block-writes" },
  });
  const controller = await world.start("serve");
  const alert = async () => /^toolgrant_unresolved_calls (\d+)/m.exec(await controller.metrics())[1];

  const reads = [
    await call(ana, "get_issue", { key: "LOST" }),
    await call(await start(), "get_issue", { key: "LOST" }),
    await call(ana, "get_issue", { key: "HUGE" }),
  ];

  expect(reads[2].text).toMatch(/This tool only reads\. Try again, asking for less\.$/);
  expect(await world.receipts()).toMatchObject(
    Array(3).fill({ outcome: "unresolved", needsDecision: false }),
  );
  expect([await world.receipts({ outcome: "unresolved" }), await alert()]).toEqual([[], "0"]);
  expect((await world.json("calls", "list", "--outcome", "unresolved", "--lost-reads")).calls).toHaveLength(
    3,
  );
  // An operator may decide one all the same.
  await world.admin("calls_resolve", { invocationId: reads[0].id, as: "happened", reason: "In the log." });

  const write = await call(ana, "create_issue", { key: "LOST", title: "A" });
  expect(await world.admin("audit_prune", { before: LATER })).toMatchObject({ heldBy: write.id });
  expect(await world.receipts()).toMatchObject([{ invocationId: write.id, needsDecision: true }]);
  expect([await alert(), await world.sql("select invocation from open_calls")]).toEqual([
    "1",
    [{ invocation: write.id }],
  ]);
});

test("a lost read that blocks its run waits for a decision", async () => {
  const { world, call, start } = await losing();

  const { id } = await call(await start(), "get_issue", { key: "LOST" });

  expect(await world.receipts({ outcome: "unresolved" })).toMatchObject([
    { invocationId: id, needsDecision: true },
  ]);
  expect(await world.admin("audit_prune", { before: LATER })).toMatchObject({ heldBy: id });
});

test("abandoning by filter closes the calls that the same filter lists", async () => {
  const { world, call, start, read, key, ana } = await losing();
  const [ben, run] = [await key("ben", "payments"), await start()];
  for (const title of ["A", "B"])
    for (const holder of [ana, ben]) await call(holder, "create_issue", { key: "LOST", title });
  for (const holder of [ana, run]) await call(holder, "get_issue", { key: "LOST" });
  const abandon = (...flags) => world.run("calls", "abandon", ...flags, "--reason", "An outage.", "--json");

  for (const [count, ...flags] of [
    [0, "--connector", "wiki"],
    [0, "--until", "1h"],
    [2, "--subject", "ben", "--since", "1h"],
    [2, "--key", ana.id, "--tool", "tracker.create_issue"],
    [1, "--connector", "tracker", "--grant", "runs"],
  ]) {
    const listed = ids((await world.json("calls", "list", "--outcome", "unresolved", ...flags)).calls);
    expect([listed.length, (await abandon(...flags)).json.abandoned]).toEqual([count, listed.sort()]);
  }

  expect([await world.receipts({ outcome: "unresolved" }), await read(run)]).toEqual([[], "ok"]);
  for (const flags of [[], [run.id, "--connector", "tracker"]])
    expect((await abandon(...flags)).stderr).toContain("Name either one call, or a filter");
});
