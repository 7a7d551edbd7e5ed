import { checkArguments } from "../catalog/arguments.ts";
import type { JsonObject } from "../json.ts";
import { permitsReaching } from "./audience.ts";
import { boundsProblem } from "./bounds.ts";
import type { Decision, Question, Refusal } from "./decision.ts";
import { holdTarget, isGrantHeld, revokingHold } from "./holds.ts";
import { isInProject, lineageOf } from "./projects.ts";
import { admits, providerUse } from "./providers.ts";
import * as refusals from "./refusals.ts";
import { type BrokenRule, brokenRule, firstBrokenRule } from "./rules.ts";
import type { Caller, Permit, Policy, Snapshot, ToolPolicy } from "./snapshot.ts";
import { leastDemandingFirst } from "./terms.ts";

export function isExpired(permit: Permit, at: number | undefined): boolean {
  return at !== undefined && !(at < permit.expiresAt);
}

/** The Grants of a tool that reach a caller, by whether they are in force. */
export function permitsFor(
  snapshot: Snapshot,
  tool: ToolPolicy,
  { caller, at }: Pick<Question, "caller" | "at">,
): Record<"live" | "held" | "expired", Permit[]> {
  const permits: Record<"live" | "held" | "expired", Permit[]> = { live: [], held: [], expired: [] };
  for (const permit of permitsReaching(tool, caller)) {
    if (isExpired(permit, at)) permits.expired.push(permit);
    else if (isGrantHeld(snapshot.holds, permit)) permits.held.push(permit);
    else permits.live.push(permit);
  }
  return permits;
}

function withoutLiveGrant(tool: ToolPolicy, held: readonly Permit[], expired: readonly Permit[]): Decision {
  if (held.length > 0) return { kind: "refused", refusal: refusals.REVOKED, tool, permit: held[0] };
  if (expired.length === 0) return { kind: "refused", refusal: refusals.NOT_GRANTED, tool };
  const permit = expired.reduce((last, other) => (other.expiresAt > last.expiresAt ? other : last));
  return { kind: "refused", refusal: refusals.expired(permit.expiresAt), tool, permit };
}

function unavailability(snapshot: Snapshot, tool: ToolPolicy, caller: Caller): Refusal | undefined {
  if (revokingHold(snapshot, tool, caller) !== undefined) return refusals.REVOKED;
  const { name, manifest } = tool.connector;
  if (!manifest.spec.enabled || snapshot.holds.has(holdTarget.connector(name)))
    return refusals.CONNECTOR_DISABLED;
  const standing = snapshot.standing(tool);
  if (standing === "confirmed" || standing === "compatible") return undefined;
  return standing === "quarantined" ? refusals.TOOL_CHANGED : refusals.NOT_VERIFIED;
}

function invalidity(tool: ToolPolicy, args: JsonObject): Refusal | undefined {
  try {
    const message = boundsProblem(args, tool.connector.limits) ?? checkArguments(tool.reviewed, args);
    return message === undefined ? undefined : { code: "invalid_arguments", message };
  } catch {
    return refusals.UNCHECKABLE;
  }
}

/** Each of these Grants has a broken rule. The closest has the fewest. */
function outsideRules(
  tool: ToolPolicy,
  permits: readonly Permit[],
  args: JsonObject,
  caller: Caller,
): Decision {
  const closest = permits
    .map((permit) => ({
      permit,
      broken: permit.rules.flatMap((rule) => brokenRule(rule, args, caller) ?? []),
    }))
    .sort((a, b) => a.broken.length - b.broken.length)
    .slice(0, refusals.MOST_ALTERNATIVES);
  const [first, ...others] = closest.flatMap(({ broken }) => broken.slice(0, 1));
  const refusal = refusals.argumentNotAllowed(first as BrokenRule, others, caller);
  return { kind: "refused", refusal, tool, permit: closest[0]?.permit };
}

/** For one caller, under one set of manifests. */
function decideIn(snapshot: Snapshot, policy: Policy, question: Question): Decision {
  const { caller, arguments: args } = question;
  const tool = policy.connectors.get(question.connector)?.tools.get(question.tool);
  if (tool === undefined) return { kind: "refused", refusal: refusals.NOT_GRANTED };
  if (caller.run && !isInProject(policy, caller.run))
    return { kind: "refused", refusal: refusals.NOT_GRANTED, tool };

  // Who is asking comes first, so that a caller whom no Grant reaches learns nothing about the tool.
  const { live, held, expired } = permitsFor(snapshot, tool, question);
  const [first] = live.sort(leastDemandingFirst);
  if (first === undefined) return withoutLiveGrant(tool, held, expired);

  const refusal =
    unavailability(snapshot, tool, caller) ?? (args === undefined ? undefined : invalidity(tool, args));
  if (refusal !== undefined) return { kind: "refused", refusal, tool, permit: first };
  if (args === undefined) return { kind: "allowed", tool, permit: first };

  const use = providerUse(tool.connector.manifest, tool.name, args, caller);
  if (use !== undefined && !admits(use.admittance))
    return { kind: "refused", refusal: refusals.PROVIDER_DENIED, tool, permit: first };

  const allowsCall = (permit: Permit): boolean => firstBrokenRule(permit, args, caller) === undefined;
  const permit = live.find(allowsCall);
  if (permit !== undefined) return { kind: "allowed", tool, permit };
  const revoked = held.find(allowsCall);
  if (revoked !== undefined) return { kind: "refused", refusal: refusals.REVOKED, tool, permit: revoked };
  return outsideRules(tool, live, args, caller);
}

/** The one decision behind listing, calling, `explain`, Tests and replay. */
export function decide(snapshot: Snapshot, question: Question): Decision {
  const { policy, frozen = policy } = snapshot;
  const own = decideIn(snapshot, policy, question);
  if (own.kind === "refused" || question.caller.run === undefined) return own;

  // A run never has more than it started with, nor than its parent has.
  let { tool } = own;
  const alsoBy: Permit[] = [];
  for (const manifests of new Set([policy, frozen])) {
    for (const caller of lineageOf(question.caller).slice(manifests === policy ? 1 : 0)) {
      const other = decideIn(snapshot, manifests, { ...question, caller });
      if (other.kind === "refused") return other;
      alsoBy.push(other.permit);
      tool = other.tool;
    }
  }
  return { kind: "allowed", tool, permit: own.permit, alsoBy };
}
