import fc from "fast-check";
import { expect, test } from "vitest";
import { assumedSnapshot } from "../../../src/core/policy/assumed.ts";
import { reaches } from "../../../src/core/policy/audience.ts";
import { explain } from "../../../src/core/policy/explain.ts";
import type { Snapshot } from "../../../src/core/policy/snapshot.ts";
import { compiled } from "../../support/compiled.ts";
import { connector, grant, review, reviewed, TRACKER_TOOLS } from "../../support/manifests.ts";
import { listTools } from "./reference-listing.ts";
import { ask, NOW, outcome, tracker } from "./world.ts";

const TOOLS = Object.keys(TRACKER_TOOLS);
const some = (...values) => fc.subarray(values, { minLength: 1 });
const subjects = some("ana", "bob");
const groups = some("pay", "ops");
const grantSpec = fc.record(
  {
    tools: some(...TOOLS),
    to: fc.oneof(
      fc.record({ subjects }),
      fc.record({ groups }),
      fc.record({ subjects, groups }),
      fc.constant({ everyone: true }),
    ),
    arguments: fc.record({
      key: fc.constantFrom(
        { glob: ["PAY-*"] },
        { equals: "${subject}" },
        { oneOf: ["HR-1"], optional: true },
      ),
    }),
    expires: fc.constantFrom("2020-01-01", "2030-01-01"),
    onRequest: fc.constant({ by: ["leads"], for: "8h" }),
  },
  { requiredKeys: ["tools", "to"], noNullPrototype: true },
);
const hold = fc.constantFrom(
  "grant/g0",
  "grant/g1",
  "subject/bob",
  "tool/tracker/get_issue",
  "connector/tracker",
);
const toolStatus = fc.constantFrom("confirmed", "confirmed", "compatible", "quarantined", "unverified");
const world = fc
  .tuple(fc.array(grantSpec, { maxLength: 4 }), fc.array(hold, { maxLength: 2 }), toolStatus)
  .map(
    ([specs, holds, ofComments]): Snapshot => ({
      ...tracker(
        specs.map((spec, index) => grant(`g${index}`, spec)),
        holds,
      ),
      toolStatus: ({ name }) => (name === "list_comments" ? ofComments : "confirmed"),
    }),
  );
const caller = fc.record({
  subject: fc.constantFrom("ana", "bob", "eve"),
  groups: fc.subarray(["pay", "ops"]),
});
const requests = fc.subarray(["g0", "g1", "g2", "g3"]).map((names) => new Set(names));
const CALLS = TOOLS.flatMap((tool) =>
  ["PAY-1", "HR-1", "ana"].map((key) => ({
    tool,
    arguments: tool === "create_issue" ? { key, title: "t" } : { key },
  })),
);

test("a tool that is not listed is never allowed, and a listed one is refused only for its arguments or a request", () => {
  const seen = new Set();
  fc.assert(
    fc.property(world, caller, requests, (snapshot, who, approved) => {
      const listed = listTools(snapshot, who, "tracker", NOW).map(({ name }) => name);
      expect(listTools(snapshot, who, undefined, NOW).map(({ name }) => name)).toEqual(
        listed.map((name) => `tracker__${name}`),
      );
      for (const call of CALLS) {
        const code = outcome(snapshot, { caller: who, approved, ...call });
        seen.add(code);
        if (!listed.includes(call.tool)) expect(["allowed", "request_required"]).not.toContain(code);
        else expect(["allowed", "argument_not_allowed", "request_required", "revoked"]).toContain(code);
      }
    }),
    { seed: 2, numRuns: 120 },
  );
  expect(seen.size).toBe(8);
});

test("a refusal asks for a request exactly where approving one would allow the call, and names such a Grant", () => {
  let asked = 0;
  const all = new Set(["g0", "g1", "g2", "g3"]);
  fc.assert(
    fc.property(world, caller, requests, (snapshot, who, approved) => {
      for (const call of CALLS) {
        const { kind, refusal } = ask(snapshot, { caller: who, approved, ...call });
        const outcomeWith = (names) => outcome(snapshot, { caller: who, approved: names, ...call });
        expect(outcomeWith(all) === "allowed").toBe(
          kind === "allowed" || refusal.code === "request_required",
        );
        if (refusal?.code !== "request_required") continue;
        asked++;
        expect(outcomeWith(new Set([refusal.grant]))).toBe("allowed");
      }
    }),
    { seed: 6, numRuns: 120 },
  );
  expect(asked).toBeGreaterThan(20);
});

test("the index finds what a scan of every Grant finds", () => {
  fc.assert(
    fc.property(world, caller, requests, fc.constantFrom(...CALLS), (snapshot, who, approved, call) => {
      const question = { caller: who, connector: "tracker", at: NOW, approved, ...call };
      const { permit, tool, kind } = ask(snapshot, question);
      expect(permit !== undefined).toBe(tool.permits.some((one) => reaches(one.grant.spec.to, who)));
      const allowing = explain(snapshot, question).grants.filter(({ verdict }) => verdict === "allows");
      const first = allowing.find(({ reason }) => !reason.includes("on request")) ?? allowing[0];
      expect(first?.name).toBe(kind === "allowed" ? permit.grant.metadata.name : undefined);
    }),
    { seed: 3, numRuns: 150 },
  );
});

test("no arguments make a decision or a rule throw, or a refusal long", () => {
  const rules = [
    { glob: ["a*"] },
    { path: { except: ["a"] } },
    { url: { origins: ["https://a.example"] } },
    { max: 1 },
  ];
  const grants = ["a", "a.b", "a.*"].flatMap((path, row) =>
    rules.map((rule, column) =>
      grant(`g${row}-${column}`, { to: { groups: [`g${column}`] }, arguments: { [path]: rule } }),
    ),
  );
  const tools = reviewed({ get_issue: { inputSchema: { type: "object" } } });
  const snapshot = assumedSnapshot(compiled(connector(), review("tracker", { tools }), ...grants).policy);
  const awkward = fc.string({
    unit: fc.constantFrom("%", "2e", "c0", "u", ".", "/", "https://", "[", ":", "\ud800", "é"),
  });
  const value = fc.oneof(
    fc.jsonValue({ stringUnit: "binary" }),
    awkward,
    fc.array(awkward),
    fc.record({ b: awkward }),
    fc.double(),
  );
  fc.assert(
    fc.property(value, fc.nat(3), (a, column) => {
      const { refusal } = ask(snapshot, {
        caller: { subject: "ana", groups: [`g${column}`] },
        arguments: { a },
      });
      expect(refusal?.message ?? "").not.toContain("could not be checked");
      expect((refusal?.message ?? "").length).toBeLessThan(1500);
    }),
    { seed: 4, numRuns: 3000 },
  );
});
