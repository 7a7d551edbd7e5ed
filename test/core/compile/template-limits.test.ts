import { expect, test } from "vitest";
import { strictPolicy, strictWarnings } from "../../../src/control/state/strict.ts";
import { DEFAULT_LIMITS } from "../../../src/core/manifest/limits.ts";
import { parseTemplateFile } from "../../../src/core/manifest/templates/parse.ts";
import { connectorAsWritten } from "../../../src/core/manifest/templates/resolve.ts";
import { makePlan } from "../../../src/core/plan/plan.ts";
import { compileFiles } from "../../support/compiled.ts";
import { grant, review, toFiles, toYaml } from "../../support/manifests.ts";
import { profileWith, template, templated } from "../../support/templates.ts";

const SLOW = { limits: { silenceTime: "1m", callTime: "2m", resultBytes: 1000 } };

const compileWith = (spec, limits, strict = false) =>
  compileFiles(toFiles(templated({ limits })), profileWith(template(spec), strict));
const limitsIn = ({ policy }) => policy.connectors.get("tracker").limits;

test("a Connector gets its template's limits, except where it has its own", () => {
  expect(limitsIn(compileWith(SLOW, { callTime: "3m", tools: 5 }))).toEqual({
    ...DEFAULT_LIMITS,
    silenceTime: 60_000,
    callTime: 180_000,
    resultBytes: 1000,
    tools: 5,
  });
});

test("a Connector that repeats a default which its template leaves alone keeps its digest", () => {
  const [repeated, plain] = [{ tools: 1000 }, undefined].map((own) => compileWith(SLOW, own).objects[0]);

  expect(repeated.digest).toBe(plain.digest);
});

test("a Connector is written back without its template's limits", () => {
  const { manifest } = compileWith(SLOW, { callTime: "2m" }).objects[0];

  expect(connectorAsWritten(manifest).spec.limits).toEqual({ callTime: "2m" });
});

test("under the strict profile a template lowers limits and raises none, and a Connector still may not", () => {
  const strict = compileWith(SLOW, undefined, true);

  expect(strict.diagnostics).toEqual([]);
  expect(limitsIn(strict)).toEqual({ ...DEFAULT_LIMITS, resultBytes: 1000 });
  expect(compileWith(SLOW, { callTime: "2m" }, true).diagnostics).toMatchObject([{ code: "strict" }]);
});

test("a strict process does the same with a Connector that was applied without the profile", () => {
  const objects = new Map([["Connector/tracker", compileWith(SLOW).objects[0]]]);

  expect(strictPolicy(objects).connectors.get("tracker")).toMatchObject({
    manifest: { spec: { enabled: true } },
    limits: { ...DEFAULT_LIMITS, resultBytes: 1000 },
  });
  expect(strictWarnings(objects, [])).toEqual([]);
});

const SIGNED = { dropUrlParameters: { get_issue: ["token"] } };

test.for([
  ["widens", "raises limits.callTime to 2m", {}, { limits: { callTime: "2m" } }],
  ["narrows", "lowers limits.callTime to its default", { limits: { callTime: "2m" } }, {}],
  ["narrows", "removes", {}, SIGNED],
  ["widens", "no longer removes", SIGNED, {}],
])("the plan says that a changed template %s access: %s", ([access, words, before, after]) => {
  const files = toFiles(templated(), review(), grant("reads", { tools: ["get_issue"] }));
  const [live, desired] = [before, after].map(
    (spec) => compileFiles(files, profileWith(template(spec))).objects,
  );
  const plan = makePlan({ live, desired, holds: [], generation: null });

  expect(plan.changes).toMatchObject([{ kind: "Connector", access }]);
  expect(JSON.stringify(plan.access)).toContain(words);
});

test.for([
  [{ limits: { callTime: "11m" } }, /callTime must be above zero and at most 10m/],
  [{ limits: { silenceTime: "0s" } }, /silenceTime must be above zero/],
  [{ limits: { silence: "1m" } }, /silence/],
  [{ dropUrlParameters: { get_isue: ["token"] } }, /Did you mean "get_issue"/],
  [{ dropUrlParameters: { get_issue: [".*"] } }, /the name of a query parameter/],
])("a template with %j is a mistake", ([spec, message]) => {
  const { mistakes } = parseTemplateFile("a.yaml", Buffer.from(toYaml(template(spec))));

  expect(mistakes).toEqual([expect.stringMatching(message)]);
});

test("a Connector's own limit wins even if it is toolgrant's default", () => {
  expect(limitsIn(compileWith(SLOW, { silenceTime: "15s" })).silenceTime).toBe(15_000);
});
