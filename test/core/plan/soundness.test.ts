import fc from "fast-check";
import { Check } from "typebox/value";
import { expect, test } from "vitest";
import { manifestKey } from "../../../src/core/manifest/manifest.ts";
import { changedObjects, listChanges } from "../../../src/core/plan/changes.ts";
import { classifyChange, classifyContext } from "../../../src/core/plan/classify.ts";
import { makePlan } from "../../../src/core/plan/plan.ts";
import { PlanSchema } from "../../../src/core/plan/plan-format.ts";
import { firstBrokenRule } from "../../../src/core/policy/argument-rules.ts";
import { reaches } from "../../../src/core/policy/audience.ts";
import { rulesImply } from "../../../src/core/policy/compare-rules.ts";
import { hold } from "./planned.ts";
import { ARGUMENTS, newlyAllowed, numberRules, textRules, transitions } from "./states.ts";

const RUNS = 120;
/** Each transition, and its reverse. */
const cases = fc
  .sample(transitions, { seed: 20261225, numRuns: RUNS, unbiased: true })
  .flatMap((one, index) => {
    const holds = index % 4 === 0 ? ["grant/a"] : [];
    const [gained, lost] = [
      newlyAllowed(one.live, one.desired, holds),
      newlyAllowed(one.desired, one.live, holds),
    ];
    const planOf = (live, desired) => {
      const plan = makePlan({ live, desired, holds: holds.map((target) => hold(target)), generation: null });
      return { live, desired, plan };
    };
    return [
      { ...planOf(one.live, one.desired), gained, lost },
      { ...planOf(one.desired, one.live), gained: lost, lost: gained },
    ];
  });

const safe = ({ access }) => access === "narrows" || access === "neutral";
const shows = (call) => (row) =>
  row.connector === call.connector && row.tool === call.tool && reaches(row.who, call.caller);

/** Live state with just this change made. */
function withOnly({ kind, name }, { live, desired }) {
  const isIt = ({ manifest }) => manifestKey(manifest) === `${kind}/${name}`;
  return [...live.filter((object) => !isIt(object)), ...desired.filter(isIt)];
}

/** The plans whose changes all pass `isSafe`, although they allow a call that was refused. */
const wronglyPassed = (isSafe) =>
  cases.filter(({ plan, gained }) => gained.length > 0 && plan.changes.every(isSafe));

test("the generated plans have every class, and every sort of access row", () => {
  const classes = new Set(
    cases.flatMap(({ plan }) => plan.changes.map(({ kind, access }) => `${kind} ${access}`)),
  );
  const rows = new Set(cases.flatMap(({ plan }) => plan.access.map(({ change }) => change)));
  for (const kind of ["Grant", "Connector", "Review"]) {
    for (const access of ["widens", "narrows", "mixed"]) expect(classes).toContain(`${kind} ${access}`);
  }
  expect(classes).toContain("Review neutral");
  expect([...rows].sort()).toEqual(["change", "gain", "loss"]);
});

test("a plan of a state against itself is empty", () => {
  for (const { live } of cases) {
    const plan = makePlan({ live, desired: structuredClone(live).reverse(), holds: [], generation: null });
    expect(plan).toMatchObject({ changes: [], access: [], notices: [] });
  }
});

test("a plan whose changes all narrow or are neutral allows no call that was refused", () => {
  expect(wronglyPassed(safe)).toEqual([]);
});

test("between valid states each class is the classifier's own, never put in doubt by the access diff", () => {
  for (const { plan, live, desired } of cases) {
    const granted = classifyContext([...live, ...desired].map(({ manifest }) => manifest));
    const own = listChanges(changedObjects(desired, live)).map(({ before, after }) =>
      classifyChange(before, after, granted),
    );
    expect(plan.changes.map(({ access }) => access)).toEqual(own);
  }
});

test("a change that narrows or is neutral allows no call that was refused when made alone", () => {
  for (const one of cases.filter(({ plan }) => plan.changes.length > 1)) {
    for (const change of one.plan.changes.filter(safe)) {
      expect(newlyAllowed(one.live, withOnly(change, one)), change.diff).toEqual([]);
    }
  }
});

test.each([
  ["mixed", ({ access }) => access !== "widens"],
  [
    "any update of a Grant",
    (change) => safe(change) || (change.kind === "Grant" && change.action === "update"),
  ],
  [
    "a change to onRequest",
    (change) => safe(change) || (change.action === "update" && /^[-+] *(onRequest|for):/m.test(change.diff)),
  ],
  ["any change to a Connector", (change) => safe(change) || change.kind === "Connector"],
  ["any change to a Review", (change) => safe(change) || change.kind === "Review"],
])("a classifier that took %s for safe would be caught", (_, isSafe) => {
  expect(wronglyPassed(isSafe)).not.toHaveLength(0);
});

test("a newly allowed call has a gain or a change in the access diff", () => {
  for (const { plan, gained } of cases) {
    const rows = plan.access.filter((row) => !safe(row));
    expect(gained.filter((call) => !rows.some(shows(call)))).toEqual([]);
  }
});

test("a newly refused call has a loss or a change in the access diff", () => {
  for (const { plan, lost } of cases) {
    const rows = plan.access.filter(({ access }) => access !== "widens");
    expect(lost.filter((call) => !rows.some(shows(call)))).toEqual([]);
  }
});

test("plans match their schema, also after a trip through JSON", () => {
  for (const { plan } of cases) {
    expect(Check(PlanSchema, plan)).toBe(true);
    expect(JSON.parse(JSON.stringify(plan))).toStrictEqual(plan);
  }
});

test("rules that are said to imply others pass no arguments that those refuse", () => {
  const rulesOn = (path, rule) =>
    fc.array(
      rule.map((one) => ({ path, rule: one })),
      { minLength: 1, maxLength: 2 },
    );
  const pairs = fc.oneof(
    { weight: 4, arbitrary: fc.tuple(rulesOn("key", textRules), rulesOn("key", textRules)) },
    { weight: 1, arbitrary: fc.tuple(rulesOn("limit", numberRules), rulesOn("limit", numberRules)) },
  );
  const implied = fc
    .sample(pairs, { seed: 7, numRuns: RUNS * 40 })
    .filter(([narrow, wide]) => rulesImply(narrow, wide));
  const calls = ["ana", "a", "b"].flatMap((subject) =>
    [{}, { team: "a" }, { team: "b" }].flatMap((claims) =>
      ARGUMENTS.map((args) => [args, { subject, groups: [], claims }]),
    ),
  );

  expect(implied.length).toBeGreaterThan(200);
  for (const [narrow, wide] of implied) {
    const passes = (rules, [args, caller]) => firstBrokenRule({ rules }, args, caller) === undefined;
    const escaped = calls.find((call) => passes(narrow, call) && !passes(wide, call));
    expect(escaped, JSON.stringify({ narrow, wide })).toBeUndefined();
  }
});
