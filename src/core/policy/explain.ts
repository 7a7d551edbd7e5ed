import { reaches } from "./audience.ts";
import { withCurrentClaims } from "./current-claims.ts";
import { awaitsRequest, decide, isExpired, permitToRequest } from "./decide.ts";
import type { Decision, Question } from "./decision.ts";
import { describeApprovalAndRate, describeAudience, describeRule } from "./describe.ts";
import type { Explanation } from "./format.ts";
import { holdTarget, isGrantHeld } from "./holds.ts";
import type { PartialArguments } from "./partial-arguments.ts";
import { brokenRuleReason, decisionReason } from "./reason.ts";
import { requestRequired } from "./refusals.ts";
import type { Permit, Snapshot } from "./snapshot.ts";

type GrantVerdict = Omit<Explanation["grants"][number], "name">;

function explainGrant(
  snapshot: Snapshot,
  permit: Permit,
  question: Question,
  code: string | undefined,
  partial: PartialArguments | undefined,
): GrantVerdict {
  const { metadata, spec } = permit.grant;
  const audience = `It is for ${describeAudience(spec.to)}`;
  if (!reaches(spec.to, question.caller)) return { verdict: "other_audience", reason: `${audience}.` };
  if (isExpired(permit, question.at))
    return { verdict: "expired", reason: `It expired at ${new Date(permit.expiresAt).toISOString()}.` };
  if (isGrantHeld(snapshot.holds, permit))
    return { verdict: "held", reason: `There is a hold on "${holdTarget.grant(metadata.name)}".` };
  const caller = withCurrentClaims(snapshot.policy, question.caller);
  const broken = brokenRuleReason(permit, { ...question, caller }, partial);
  if (broken !== undefined) return { verdict: "rule_broken", reason: broken };
  if (awaitsRequest(permit, question))
    return {
      verdict: "on_request",
      reason: `${audience}, on request, and the caller has no approved request.`,
    };
  if (code !== undefined)
    return { verdict: "blocked", reason: `${audience}, but the call is refused as ${code}.` };
  const rules = [
    ...permit.rules.map(({ path, rule }) => describeRule(path, rule)),
    ...describeApprovalAndRate(permit.grant),
  ].join("; ");
  return { verdict: "allows", reason: rules === "" ? `${audience}.` : `${audience}, when ${rules}.` };
}

/** A refusal that does not come from `decide`, such as for a revoked key or a spent rate. */
export interface Obstacle {
  code: string;
  message: string;
}

/** Like `decide`. If some arguments are unknown, or all, a call counts as allowed unless it is sure to be refused. */
export function decideAsKnown(snapshot: Snapshot, question: Question, partial?: PartialArguments): Decision {
  if (partial === undefined) {
    const decision = decide(snapshot, question);
    const permit = permitToRequest(decision, question);
    if (permit === undefined) return decision;
    const refusal = requestRequired(permit.grant.metadata.name, question.caller);
    return { kind: "refused", refusal, tool: decision.tool, permit };
  }
  const { arguments: _, ...call } = question;
  const known = decide(snapshot, call, partial);
  if (known.kind === "refused") return known;
  const listed = decide(snapshot, call);
  return listed.kind === "allowed" ? { ...listed, permit: known.candidates[0] ?? listed.permit } : listed;
}

/**
 * What `decide` answers, unless an obstacle overrules it, and for each Grant of the tool, why it does or does not allow the
 * call. With `partial`, the question's arguments must be its values.
 */
export function explain(
  snapshot: Snapshot,
  question: Question,
  { partial, obstacle }: { partial?: PartialArguments | undefined; obstacle?: Obstacle | undefined } = {},
): Explanation {
  const decision = decideAsKnown(snapshot, question, partial);
  const code = obstacle?.code ?? (decision.kind === "refused" ? decision.refusal.code : undefined);
  // A run's decision may name the tool as it was frozen, but the Grants to list are today's.
  const tool = snapshot.policy.connectors.get(question.connector)?.tools.get(question.tool);
  return {
    allowed: code === undefined,
    ...(code !== undefined && { code }),
    message: obstacle?.message ?? decisionReason(snapshot, question, decision, partial),
    grants: (tool?.permits ?? []).map((permit) => ({
      name: permit.grant.metadata.name,
      ...explainGrant(snapshot, permit, question, code, partial),
    })),
  };
}
