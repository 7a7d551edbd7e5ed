// Runs the Test manifests: each case is put to `decide`, the same function that the broker uses.
import type { Test } from "../manifest/manifest.ts";
import type { ParsedManifest } from "../manifest/parsed-file.ts";
import { parseInstant } from "../manifest/values.ts";
import { assumedCaller, assumedSnapshot } from "../policy/assumed.ts";
import { decide } from "../policy/decide.ts";
import type { Question } from "../policy/decision.ts";
import { decisionReason, unreviewedReason } from "../policy/reason.ts";
import type { Policy, Snapshot } from "../policy/snapshot.ts";
import { quoted } from "../text/escape.ts";
import type { DiagnosticReport } from "./report.ts";

interface TestCase {
  test: ParsedManifest<Test>;
  expected: "allow" | "deny";
  index: number;
  question: Question;
}

function testCases(test: ParsedManifest<Test>, policy: Policy, report: DiagnosticReport): TestCase[] {
  const { spec } = test.manifest;
  const caller = assumedCaller(policy, spec.caller);
  if ("mistake" in caller) {
    report.error(test, ["spec", "caller", caller.field], `unknown_${caller.field}`, caller.mistake);
    return [];
  }
  const at = spec.at === undefined ? undefined : parseInstant(spec.at);
  return (["allow", "deny"] as const).flatMap((expected) =>
    spec[expected].map((call, index) => ({ test, expected, index, question: { ...call, caller, at } })),
  );
}

function runCase(
  snapshot: Snapshot,
  { test, expected, index, question }: TestCase,
  report: DiagnosticReport,
): void {
  const decision = decide(snapshot, question);
  const addDiagnostic = (severity: "error" | "warning", code: string, outcome: string): void => {
    const call = quoted(`${question.connector}.${question.tool}`);
    const expectation = `Test ${quoted(test.manifest.metadata.name)} expects ${call} to be ${expected === "allow" ? "allowed" : "refused"}`;
    report[severity](test, ["spec", expected, index], code, `${expectation}${outcome}`);
  };
  const reason = (): string => decisionReason(snapshot, question, decision);

  if (decision.tool === undefined) {
    const missing = unreviewedReason(snapshot.policy, question, report.suggest);
    if (expected === "allow") addDiagnostic("error", "test_failed", `. ${missing}`);
    else addDiagnostic("warning", "test_proves_nothing", `, which says nothing about Grants. ${missing}`);
  } else if (decision.kind === "allowed") {
    if (expected === "deny") addDiagnostic("error", "test_failed", `, but ${reason()}`);
  } else if (expected === "allow") {
    addDiagnostic("error", "test_failed", `, but it is refused as ${decision.refusal.code}. ${reason()}`);
  } else if (decision.refusal.code === "invalid_arguments") {
    addDiagnostic(
      "warning",
      "test_proves_nothing",
      `, but invalid arguments are refused whatever the Grants say. ${reason()}`,
    );
  }
}

export function runTests(
  tests: readonly ParsedManifest<Test>[],
  policy: Policy,
  report: DiagnosticReport,
): void {
  const snapshot = assumedSnapshot(policy);
  for (const test of tests) for (const one of testCases(test, policy, report)) runCase(snapshot, one, report);
}
