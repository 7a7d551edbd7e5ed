import { expect, test } from "vitest";
import { FIXED_LIMITS } from "../../../src/core/manifest/limits.ts";
import { loadProfile } from "../../../src/io/files/profile.ts";
import { readSettings } from "../../../src/io/settings.ts";
import { compileFiles } from "../../support/compiled.ts";
import { connector, grant, review, sink, toFiles } from "../../support/manifests.ts";
import { diagnosticWith } from "../manifest/parsing.ts";

const COMPANY = [
  connector(),
  connector("billing", { record: ["results"] }),
  review(),
  grant("approved", { approval: { by: ["corp:leads"] } }),
];
const SLACK = { urlSecret: { file: "hook" }, origin: "https://hooks.slack.com", format: "slack" };
const UNRECORDED = { include: ["results"], where: { connectors: ["tracker"] } };

const diagnosticsOf = (spec, env = {}) =>
  compileFiles(toFiles(...COMPANY, sink("siem", spec)), loadProfile(readSettings(env))).diagnostics;

test.each([
  [{ where: { connectors: ["tracker", "biling"] } }, "matches_nothing", 'Did you mean "billing"?'],
  [
    { where: { approvers: ["leads"] } },
    "matches_nothing",
    'No Grant\'s approval.by or onRequest.by has "leads"',
  ],
  [
    { events: ["call.finished"], where: { outcomes: ["failed", "abandoned"] } },
    "matches_nothing",
    "as call.decided",
  ],
  [{ events: ["hold.*"], where: { outcomes: ["denied"] } }, "no_effect", "add call.* to events"],
  [{ events: ["call.*"], where: { approvers: ["corp:leads"] } }, "no_effect", "filters nothing"],
  [{ events: ["sync.*"], where: { connectors: ["tracker"] } }, "no_effect", "has connectors"],
  [{ events: ["approval.*"], ...UNRECORDED }, "no_effect", "adds nothing"],
  [UNRECORDED, "not_recorded", "record: [results]"],
  [SLACK, "noisy_sink", "every call"],
  [{ ...SLACK, where: { outcomes: ["completed", "denied"] } }, "noisy_sink", "every call"],
  [{ ...SLACK, format: undefined }, "wrong_format", "format: slack"],
])("warns of %j", (spec, code, words) => {
  expect(diagnosticsOf(spec)).toMatchObject([
    { severity: "warning", file: "sinks/siem.yaml", ...diagnosticWith(code, words) },
  ]);
});

test.each([
  {},
  { include: ["arguments", "results"] },
  { events: ["call.*", "hold.*"], where: { connectors: ["billing"], outcomes: ["denied"] } },
  { ...SLACK, events: ["approval.requested"], where: { approvers: ["corp:leads"] }, include: ["arguments"] },
  { ...SLACK, where: { outcomes: ["unresolved"] } },
  { ...SLACK, where: { connectors: ["billing"] } },
])("has nothing to say of %j", (spec) => {
  expect(diagnosticsOf(spec)).toEqual([]);
});

test("TOOLGRANT_RECORD stands for a Connector's record", () => {
  expect(diagnosticsOf(UNRECORDED, { TOOLGRANT_RECORD: "results" })).toEqual([]);
});

test("a Connector with an error is not also reported as missing", () => {
  const files = toFiles(connector("tracker", { url: "tracker" }), sink("siem", UNRECORDED));
  expect(compileFiles(files).diagnostics).toMatchObject([{ code: "invalid_url" }]);
});

test("there is a limit on Sinks", () => {
  const compiled = (length) => compileFiles(toFiles(...Array.from({ length }, (_, n) => sink(`s${n}`))));
  expect(compiled(FIXED_LIMITS.sinks).diagnostics).toEqual([]);
  expect(compiled(FIXED_LIMITS.sinks + 1).diagnostics).toMatchObject([
    { severity: "error", ...diagnosticWith("too_many_objects", "100 Sinks") },
  ]);
});

test("the strict profile takes a Sink, and a template keeps a Connector's record", () => {
  const docs = connector("docs", { url: undefined, template: "github", record: ["results", "arguments"] });
  const strict = loadProfile(readSettings({ TOOLGRANT_STRICT: "true" }));
  const { diagnostics, policy } = compileFiles(toFiles(docs, sink("siem", { include: ["results"] })), strict);
  expect(diagnostics).toEqual([]);
  expect(policy.connectors.get("docs").manifest.spec.record).toEqual(["arguments", "results"]);
});
