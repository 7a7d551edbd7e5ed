import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { createAccessTracker } from "../../../src/control/access/access-tracker.ts";
import { readQueriedSubject, resolveQueriedCallers } from "../../../src/control/access/caller-query.ts";
import { loadApplied } from "../../../src/control/state/applied.ts";
import { sortedBy } from "../../../src/core/collections.ts";
import { canonicalJson, digestOf } from "../../../src/core/digest.ts";
import { listAccess } from "../../../src/core/plan/access.ts";
import { generationsUntil } from "../../../src/io/postgres/tables/generations.ts";
import { compiled } from "../../support/compiled.ts";
import { connector, grant, project, review, reviewed, TRACKER_TOOLS } from "../../support/manifests.ts";
import { createWorld } from "../../support/world.ts";

const minute = (n) => new Date(Date.parse("2020-03-01T00:00:00Z") + n * 60_000).toISOString();
const checkout = (role) =>
  project("checkout", { roles: { implementer: { capabilities: ["external_mcp"], ...role } } });
const auth = { type: "bearer", secret: { env: "TRACKER" }, revision: "one" };
const BASE = [
  connector(),
  review(),
  connector("wiki"),
  review("wiki"),
  checkout({ startedBy: { groups: ["pay"] } }),
];
const manifestsOf = (...written) => compiled(...written).objects.map(({ manifest }) => manifest);
const writing = (manifest) => ({
  kind: manifest.kind,
  name: manifest.metadata.name,
  digest: digestOf(manifest),
  body: canonicalJson(manifest),
});
const renamed = (manifest, name) => ({ ...manifest, metadata: { name } });

/** Writes `{ at, changes }` as the generations from 1 on. */
async function writeHistory(world, generations) {
  const numbered = generations.map(({ at }, index) => ({ seq: index + 1, at }));
  const changes = generations.flatMap(({ changes }, index) =>
    changes.map((one) => ({ ...one, seq: index + 1 })),
  );
  await world.sql(
    `with given as (
       select * from json_to_recordset($2::text::json) as c (kind text, name text, seq bigint, digest text, body text)
     ), logged as (
       insert into changes (kind, name, seq, action, digest) select kind, name, seq, 'update', digest from given
     ), stored as (
       insert into objects (kind, name, seq, body, file, line) select kind, name, seq, body, '', 1 from given where body is not null
     )
     insert into generations (seq, at, applied_by, created, updated, deleted)
     select seq, at, '', 0, 0, 0 from json_to_recordset($1::text::json) as g (seq bigint, at timestamptz)`,
    [JSON.stringify(numbered), JSON.stringify(changes)],
  );
}

const MINUTES = 80;
const GRANTS = manifestsOf(
  ...BASE,
  ...[
    { to: { groups: ["pay"] }, tools: ["get_issue", "list_comments"] },
    { to: { subjects: ["ana", "corp:eve"] }, expires: minute(30) },
    { to: { everyone: true }, review: "wiki", expires: minute(55) },
    { to: { project: "checkout" }, tools: ["create_issue"] },
    { to: { groups: ["ops"] }, arguments: { key: { glob: ["OPS-*"] } } },
  ].map((spec, index) => grant(`g${index}`, spec)),
).filter(({ kind }) => kind === "Grant");
const OTHERS = [
  ...manifestsOf(...BASE),
  ...manifestsOf(connector("tracker", { enabled: false }), checkout({})),
  ...manifestsOf(connector("tracker", { auth }), review("tracker", { credentialRevision: "one" })),
  ...manifestsOf(connector("wiki"), review("wiki", { tools: reviewed(TRACKER_TOOLS, { effect: "write" }) })),
];
const NAMES = ["a", "b", "c", "d", "e", "f"];
const TARGETS = [
  ...["grant/a", "grant/b", "subject/ana", "issuer/corp", "connector/wiki"],
  ...["tool/tracker/get_issue", "credential/tracker@one"],
];
const written = fc.oneof(
  {
    weight: 3,
    arbitrary: fc
      .tuple(fc.constantFrom(...GRANTS), fc.constantFrom(...NAMES))
      .map(([one, name]) => renamed(one, name)),
  },
  { weight: 2, arbitrary: fc.constantFrom(...OTHERS) },
  // A second Review of the tracker, which takes the place of the first.
  {
    weight: 1,
    arbitrary: fc.constant(
      renamed(
        OTHERS.find(({ spec }) => spec.connector === "tracker"),
        "earlier",
      ),
    ),
  },
);
const change = fc
  .tuple(written.map(writing), fc.nat(9))
  .map(([one, dice]) =>
    dice < (one.name === "earlier" ? 8 : 1) ? { ...one, digest: null, body: null } : one,
  );
const QUESTIONS = [
  {},
  { inactive: true },
  { subject: "ana" },
  { subject: "corp:eve", groups: ["pay"], inactive: true },
  { groups: ["ops"], tool: "get_issue" },
  { project: "checkout", subject: "ana" },
];

/** The whole Policy of that time, and every row of it. */
async function listedAfresh(control, holds, time) {
  const [generation] = await generationsUntil(control.db, time, 1);
  const { policy } = await loadApplied(control.db, generation?.seq ?? 0);
  const held = holds.filter(({ from, to }) => from <= time && time < to).map(({ target }) => target);
  const at = Date.parse(time);
  return async ({ tool, inactive, ...query }) => {
    if (query.project && !policy.projects.has(query.project)) return undefined;
    const callers = resolveQueriedCallers(
      control,
      policy,
      query,
      await readQueriedSubject(control, query),
      at,
    );
    return listAccess(policy, { ...callers, tool, inactive, holds: held, at });
  };
}

test.each([1, 2, 3])(
  "access at a time and over a period is what listing every moment afresh gives (seed %i)",
  async (seed) => {
    const world = await createWorld();
    const { control } = (await world.client()).local;
    const sample = (arbitrary, numRuns) => fc.sample(fc.noBias(arbitrary), { seed, numRuns });
    const commits = sample(
      fc.uniqueArray(change, { maxLength: 3, selector: ({ kind, name }) => kind + name }),
      MINUTES,
    );
    // Some generations share a time, and the clock is set back before some others.
    const timeOf = (n) => minute(n % 13 === 12 ? n - 3 : n - Number(n % 5 === 4));
    await writeHistory(world, [
      { at: minute(0), changes: manifestsOf(...BASE).map(writing) },
      ...commits.map((changes, n) => ({ at: timeOf(n), changes })),
    ]);
    const holds = sample(fc.tuple(fc.constantFrom(...TARGETS), fc.nat(MINUTES), fc.nat(12)), 30).map(
      ([target, from, length]) => ({ target, from: minute(from), to: minute(from + length - 1) }),
    );
    for (const [n, { target, from, to }] of holds.entries()) {
      const into =
        n % 2 === 0
          ? "holds (target, at, ended_at, reason, placed_by) values ($1, $2, $3, '', '')"
          : "commit_holds (target, at, ended_at, reason) values ($1, $2, $3, '')";
      await world.sql(`insert into ${into}`, [target, from, to]);
    }
    for (const [group, from, to] of [
      ["pay", 5, 40],
      ["ops", 25, 60],
    ]) {
      const { id } = await world.admin("key_create", { subject: "ana", groups: [group] });
      await world.sql("update keys set created_at = $2, revoked_at = $3 where id = $1", [
        id,
        minute(from),
        minute(to),
      ]);
    }
    const [since, until] = [10, MINUTES - 5];

    const spans = QUESTIONS.map(() => []);
    for (let n = since; n < until; n++) {
      const list = await listedAfresh(control, holds, minute(n));
      for (const [index, question] of QUESTIONS.entries()) {
        const rows = await list(question);
        if (rows && n % 10 === 0)
          expect((await world.admin("access", { ...question, at: minute(n) })).access).toEqual(rows);
        for (const row of rows ?? []) {
          const key = JSON.stringify(row);
          const open = spans[index].find((one) => one.key === key && one.span.until === minute(n));
          if (open) open.span.until = minute(n + 1);
          else spans[index].push({ key, span: { ...row, since: minute(n), until: minute(n + 1) } });
        }
      }
    }

    for (const [index, question] of QUESTIONS.entries()) {
      const { access } = await world.admin("access", {
        ...question,
        since: minute(since),
        until: minute(until),
      });
      const expected = spans[index].map(({ span }) => span);
      expect(access).toEqual(
        sortedBy(expected, (span) => `${span.connector} ${span.tool} ${span.since} ${span.grant}`),
      );
    }
    expect(spans[0].length).toBeGreaterThan(15);
  },
);

test("a period takes a few queries, however many generations are in it", async () => {
  const world = await createWorld();
  const commits = Array.from({ length: 450 }, (_, n) => ({
    at: minute(n + 1),
    changes: [writing(renamed(GRANTS[4], `g${n}`))],
  }));
  await writeHistory(world, [{ at: minute(0), changes: manifestsOf(...BASE).map(writing) }, ...commits]);
  const query = vi.spyOn((await world.client()).local.control.db, "query");

  const { access } = await world.admin("access", { since: minute(0), until: minute(500) });

  expect(access.map(({ since }) => since)).toEqual(commits.map(({ at }) => at));
  expect(query.mock.calls.length).toBeLessThan(15);
});

test("a change has only the Grants that it could affect listed again, in many short steps", () => {
  const tracker = createAccessTracker();
  const many = Array.from({ length: 200 }, (_, n) => renamed(GRANTS[0], `many-${n}`));
  for (const manifest of [...manifestsOf(...BASE), ...GRANTS, ...many]) tracker.apply(writing(manifest));
  function update(n) {
    const steps = tracker.update(Date.parse(minute(n)), {});
    for (let count = 0; ; count++) {
      const { done, value } = steps.next();
      if (done) return { count, grants: [...value.keys()] };
    }
  }

  expect(update(0).count).toBeGreaterThan(20);
  tracker.apply(writing(GRANTS[4]));
  expect(update(1).grants).toEqual(["g4"]);
  tracker.countHold("subject/ana", 1);
  tracker.countHold("tool/wiki/get_issue", 1);
  expect(update(2).grants).toEqual(["g1", "g2"]);
  tracker.apply(writing(manifestsOf(checkout({}))[0]));
  expect(update(3).grants).toEqual(["g3"]);
  expect(update(30).grants).toEqual(["g1"]);
});
