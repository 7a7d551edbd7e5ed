// The checks of a single document that its schema cannot express. Checks across documents are in
// core/compile.
import { type DeepPartial, type FieldDiagnostic, type FieldPath, fieldError } from "../diagnostics.ts";
import { FIXED_LIMITS } from "../limits.ts";
import type { Kind, WrittenGrant, WrittenReview, WrittenTest } from "../manifest.ts";
import { parseInstant, urlError } from "../values.ts";
import { checkIssuer, checkProject } from "./callers.ts";
import { checkConnector } from "./connector.ts";
import { checkArgumentRules, RUN_VARIABLE } from "./rules.ts";
import { checkSink } from "./sink.ts";

function* checkTime(field: string, text: string | undefined): Generator<FieldDiagnostic> {
  if (text === undefined || parseInstant(text) !== undefined) return;
  const detail =
    "must be a date that exists, as 2027-03-31, or a time with its zone, as 2027-03-31T17:00:00Z.";
  yield fieldError("invalid_value", ["spec", field], detail);
}

function* checkReview({ url, tools = {} }: DeepPartial<WrittenReview["spec"]>): Generator<FieldDiagnostic> {
  const error = url === undefined ? undefined : urlError(url);
  if (error !== undefined) yield fieldError("invalid_url", ["spec", "url"], error);
  for (const name of Object.keys(tools)) {
    if (name !== "" && name.length <= FIXED_LIMITS.toolName) continue;
    yield fieldError(
      "invalid_value",
      ["spec", "tools", name],
      `must have a name of 1 to ${FIXED_LIMITS.toolName} characters. Run toolgrant review again.`,
    );
  }
}

function* rejectRunFields(path: FieldPath, given: object, fields: string[]): Generator<FieldDiagnostic> {
  for (const field of fields.filter((one) => one in given)) {
    yield fieldError(
      "conflict",
      [...path, field],
      "describes a run, so it needs project beside it. Add that, or remove this.",
    );
  }
}

function* checkGrant(spec: DeepPartial<WrittenGrant["spec"]>): Generator<FieldDiagnostic> {
  const seen = new Set<string | undefined>();
  for (const [index, entry] of (spec.tools ?? []).entries()) {
    const path = ["spec", "tools", index];
    const tool = typeof entry === "object" ? entry : { name: entry };
    if (tool.name !== undefined && seen.has(tool.name)) {
      yield fieldError(
        "duplicate_tool",
        path,
        "names a tool that is listed already. Keep one entry, with all its rules.",
      );
    }
    seen.add(tool.name);
    yield* checkArgumentRules(tool.arguments, [...path, "arguments"]);
  }
  yield* checkArgumentRules(spec.arguments, ["spec", "arguments"]);
  if (spec.to?.everyone && Object.keys(spec.to).length > 1) {
    yield fieldError(
      "conflict",
      ["spec", "to", "everyone"],
      "does not go with other fields. Keep it alone, or remove it.",
    );
  }
  yield* checkTime("expires", spec.expires);
  if (spec.to === undefined || "project" in spec.to) return;
  yield* rejectRunFields(["spec", "to"], spec.to, ["repository", "roles", "stages"]);
  if (RUN_VARIABLE.test(JSON.stringify([spec.arguments, spec.tools]))) {
    yield fieldError(
      "conflict",
      ["spec", "to"],
      "has no project, but a rule uses a variable that only a run has. Add project.",
    );
  }
}

function* checkTest({
  caller = {},
  at,
  allow = [],
  deny = [],
}: DeepPartial<WrittenTest["spec"]>): Generator<FieldDiagnostic> {
  if (allow.length + deny.length === 0)
    yield fieldError(
      "empty_value",
      ["spec"],
      "has no case, so it tests nothing. Add a call to allow or deny.",
    );
  yield* checkTime("at", at);
  if (!("project" in caller))
    yield* rejectRunFields(["spec", "caller"], caller, ["repository", "role", "stage"]);
  else if (!("role" in caller))
    yield fieldError("missing_field", ["spec", "caller"], "is a run, so it needs a role. Add one.");
}

const CHECKS = {
  Connector: checkConnector,
  Review: checkReview,
  Grant: checkGrant,
  Project: checkProject,
  Issuer: checkIssuer,
  Sink: checkSink,
  Test: checkTest,
};

/** `fields` is the document without the values that failed its schema. */
export function checkDocument(kind: Kind, fields: { spec?: object }): Iterable<FieldDiagnostic> {
  return fields.spec === undefined ? [] : CHECKS[kind](fields.spec);
}
