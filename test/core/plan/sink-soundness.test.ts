// Checks what `plan` and `validate` say of a Sink against the filter that delivery uses.
import fc from "fast-check";
import { expect, test } from "vitest";
import { recordFilter } from "../../../src/control/sinks/filter.ts";
import { normalise } from "../../../src/core/manifest/normalise.ts";
import {
  matchingRecordTypes,
  RECORD_TYPE_PATTERNS,
  RECORD_TYPES,
  RECORD_TYPES_WITH,
} from "../../../src/core/manifest/record-types.ts";
import { makePlan } from "../../../src/core/plan/plan.ts";
import { sink } from "../../support/manifests.ts";
import { placed } from "./planned.ts";

const NAMES = ["a", "b", "other"];
const OUTCOMES = ["denied", "failed", "completed"];

/** The content of some records of each family. */
const CONTENTS = {
  call: NAMES.flatMap((connector) => OUTCOMES.map((outcome) => ({ connector, outcome }))),
  approval: NAMES.flatMap((connector) => NAMES.map((approver) => ({ connector, by: [[approver]] }))),
  tool: NAMES.map((connector) => ({ connector })),
  connector: NAMES.map((name) => ({ name })),
  proposal: [...NAMES, null].map((connector) => ({ connector })),
  hold: ["connector/a", "connector/other", "subject/ana"].map((target) => ({ target })),
};
const RECORDS = RECORD_TYPES.flatMap((type) => {
  const [family] = type.split(".");
  return (CONTENTS[family] ?? [{}]).map((content) => ({ type, [family]: content }));
});

const some = (values) => fc.subarray(values.slice(0, 2), { minLength: 1 });
const where = fc.record(
  { connectors: some(NAMES), outcomes: some(OUTCOMES), approvers: some(NAMES) },
  { requiredKeys: [] },
);
const specs = fc.record(
  {
    events: fc.subarray(RECORD_TYPE_PATTERNS, { minLength: 1, maxLength: 4 }),
    where,
    include: fc.subarray(["arguments", "results"]),
  },
  { requiredKeys: [] },
);

function received(manifest) {
  const parts = ["record", ...manifest.spec.include];
  return new Set(
    RECORDS.filter(recordFilter(manifest)).flatMap((one) => parts.map((part) => part + JSON.stringify(one))),
  );
}

test("a Sink that gets more never narrows, one that gets less never widens, and both are called out", () => {
  const seen = new Set();
  fc.assert(
    fc.property(specs, specs, (spec, edit) => {
      const [before, after] = [spec, { ...spec, ...edit }].map((one) => normalise(sink("siem", one)));
      const plan = makePlan({
        live: [placed(before)],
        desired: [placed(after)],
        holds: [],
        generation: null,
      });
      const access = plan.changes[0]?.access ?? "neutral";
      const [was, now] = [received(before), received(after)];
      if ([...now].some((one) => !was.has(one))) expect(["widens", "mixed"]).toContain(access);
      if ([...was].some((one) => !now.has(one))) expect(["narrows", "mixed"]).toContain(access);
      expect(plan.notices).toHaveLength(access === "neutral" ? 0 : 1);
      seen.add(access);
    }),
    { seed: 17, numRuns: 300 },
  );
  expect(seen.size).toBe(4);
});

test.each([{ connectors: ["a"] }, { outcomes: ["denied"] }, { approvers: ["a"] }])(
  "validate knows which types %j filters",
  (fields) => {
    const passes = recordFilter(normalise(sink("siem", { where: fields })));
    const filtered = new Set(RECORDS.filter((record) => !passes(record)).map(({ type }) => type));
    expect([...filtered]).toEqual(matchingRecordTypes(RECORD_TYPES_WITH[Object.keys(fields)[0]]));
  },
);
