import { reaches } from "./audience.ts";
import { decide, isExpired } from "./decide.ts";
import type { Decision, Question } from "./decision.ts";
import { describeApprovalAndRate, describeAudience, describeRule } from "./describe.ts";
import type { Explanation } from "./format.ts";
import { holdTarget, isGrantHeld } from "./holds.ts";
import { brokenRuleReason, decisionReason } from "./reason.ts";
import type { Permit, Snapshot } from "./snapshot.ts";

type GrantVerdict = Omit<Explanation["grants"][number], "name">;

function explainGrant(
  snapshot: Snapshot,
  permit: Permit,
  question: Question,
  decision: Decision,
): GrantVerdict {
  const { metadata, spec } = permit.grant;
  const audience = `It is for ${describeAudience(spec.to)}`;
  if (!reaches(spec.to, question.caller)) return { verdict: "other_audience", reason: `${audience}.` };
  if (isExpired(permit, question.at))
    return { verdict: "expired", reason: `It expired at ${new Date(permit.expiresAt).toISOString()}.` };
  if (isGrantHeld(snapshot.holds, permit))
    return { verdict: "held", reason: `There is a hold on "${holdTarget.grant(metadata.name)}".` };
  const broken = brokenRuleReason(permit, question);
  if (broken !== undefined) return { verdict: "rule_broken", reason: broken };
  if (decision.kind === "refused")
    return {
      verdict: "blocked",
      reason: `${audience}, but the call is refused as ${decision.refusal.code}.`,
    };
  const rules = [
    ...permit.rules.map(({ path, rule }) => describeRule(path, rule)),
    ...describeApprovalAndRate(permit.grant),
  ].join("; ");
  return { verdict: "allows", reason: rules === "" ? `${audience}.` : `${audience}, when ${rules}.` };
}

/** What `decide` answers, and for each Grant of the tool, why it does or does not allow the call. */
export function explain(snapshot: Snapshot, question: Question): Explanation {
  const decision = decide(snapshot, question);
  return {
    allowed: decision.kind === "allowed",
    ...(decision.kind === "refused" && { code: decision.refusal.code }),
    message: decisionReason(snapshot, question, decision),
    grants: (decision.tool?.permits ?? []).map((permit) => ({
      name: permit.grant.metadata.name,
      ...explainGrant(snapshot, permit, question, decision),
    })),
  };
}
