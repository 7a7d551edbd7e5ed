import { firstBrokenRule } from "../../../src/core/policy/argument-rules.ts";
import { assumedSnapshot } from "../../../src/core/policy/assumed.ts";
import { decide } from "../../../src/core/policy/decide.ts";
import { compiled } from "../../support/compiled.ts";
import { connector, review } from "../../support/manifests.ts";

export const ana = { subject: "ana", groups: ["payments"] };
export const stranger = { subject: "zed", groups: ["sales"] };
export const NOW = Date.parse("2027-01-15T12:00:00Z");

/** The tracker, its Review and these Grants. */
export function tracker(grants, holds = []) {
  return assumedSnapshot(compiled(connector(), review(), ...grants).policy, holds);
}

/** Ana asks for `get_issue`, unless `question` says otherwise. */
export function ask(snapshot, question = {}) {
  return decide(snapshot, { caller: ana, connector: "tracker", tool: "get_issue", at: NOW, ...question });
}

export function outcome(snapshot, question = {}) {
  const decision = ask(snapshot, question);
  return decision.kind === "allowed" ? "allowed" : decision.refusal.code;
}

/** What rules, by path, find wrong with arguments; no schema is involved. */
export function problem(rules, args, subject = "ana") {
  const permit = { rules: Object.entries(rules).map(([path, rule]) => ({ path, rule })) };
  return firstBrokenRule(permit, args, { subject, groups: [] })?.problem;
}

export function accepts(rule, value, subject = "ana") {
  return problem({ value: rule }, { value }, subject) === undefined;
}
