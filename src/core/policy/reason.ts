// Explains a decision to an operator, in `explain`, a receipt and a failed Test. Unlike a refusal, these sentences name
// Grants and holds.

import { quoted } from "../text/escape.ts";
import { didYouMean } from "../text/suggest.ts";
import { firstBrokenRule } from "./argument-rules.ts";
import { withCurrentClaims } from "./current-claims.ts";
import { awaitsRequest } from "./decide.ts";
import type { Decision, Question } from "./decision.ts";
import { describeApprovalAndRate, describeRule } from "./describe.ts";
import { findRevokingHold, holdTarget } from "./holds.ts";
import type { PartialArguments } from "./partial-arguments.ts";
import { isInProject, roleOfRun } from "./projects.ts";
import { providerUse } from "./providers.ts";
import type { Caller, Permit, Policy, Snapshot, ToolPolicy } from "./snapshot.ts";
import { missingClaims } from "./variables.ts";

export function unreviewedReason(
  { connectors }: Policy,
  { connector, tool }: Question,
  suggest = (typed: string, candidates: () => Iterable<string>): string => didYouMean(typed, candidates()),
): string {
  const tools = connectors.get(connector)?.tools;
  if (tools === undefined)
    return `There is no Connector ${quoted(connector)}.${suggest(connector, () => connectors.keys())}`;
  return `Connector ${quoted(connector)} has no reviewed tool ${quoted(tool)}.${suggest(tool, () => tools.keys())}`;
}

/** Undefined if the call names no provider, or one that the caller may use without being an administrator. */
function providerReason({ connector, name }: ToolPolicy, question: Question): string | undefined {
  const use =
    question.arguments && providerUse(connector.manifest, name, question.arguments, question.caller);
  if (use === undefined || use.access === "allowed") return undefined;
  const provider = `provider ${quoted(use.provider)}`;
  if (use.access === "unlisted") return `Connector "${connector.name}" does not list the ${provider}.`;
  const needs = `The ${provider} needs one of the groups ${use.requiredGroups?.map(quoted).join(", ")}`;
  return use.access === "admin" ? `${needs}; an administrator passes, and is audited.` : `${needs}.`;
}

/** Why no Grant was even considered for the caller. */
function unreachedReason(policy: Policy, { permits }: ToolPolicy, { run }: Caller): string {
  if (run && !isInProject(policy, run))
    return `Project ${quoted(run.project)} no longer has the run's repository.`;
  if (run?.role === "") return "A campaign starts runs, and calls no tool itself.";
  if (run && !roleOfRun(policy, run)?.capabilities.includes("external_mcp"))
    return `The role ${quoted(run.role)} lacks the capability external_mcp.`;
  return permits.length === 0 ? "No Grant names this tool." : "No Grant of this tool reaches the caller.";
}

/** `partial` is what the decision was made with, if only some of the arguments are known. */
export function decisionReason(
  snapshot: Snapshot,
  question: Question,
  decision: Decision,
  partial?: PartialArguments,
): string {
  const askedBy = (caller: Caller): Question => ({
    ...question,
    caller: withCurrentClaims(snapshot.policy, caller),
  });
  if (decision.kind === "allowed" || decision.under === undefined)
    return reasonUnder(snapshot, askedBy(question.caller), decision, partial);
  const { policy, caller } = decision.under;
  const isFrozen = policy !== snapshot.policy;
  const context = [
    caller !== question.caller &&
      `A child run may call only what the runs above it may, and run ${caller.run?.id} (${quoted(caller.run?.role ?? "")}) may not.`,
    isFrozen &&
      "A run keeps the manifests of its start, and those frozen manifests refuse this. A new run gets today's.",
  ].filter(Boolean);
  // Frozen manifests have only what the run's Project was granted, so a tool that they lack may well have been reviewed.
  const frozenReason =
    decision.permit === undefined
      ? "No Grant gave it this tool then."
      : decision.refusal.code === "tool_changed" && "The tool or its server has changed since then.";
  return [
    ...context,
    (isFrozen && frozenReason) || reasonUnder({ ...snapshot, policy }, askedBy(caller), decision, partial),
  ].join(" ");
}

function reasonUnder(
  snapshot: Snapshot,
  question: Question,
  decision: Decision,
  partial?: PartialArguments,
): string {
  const { tool, permit } = decision;
  if (tool === undefined) return unreviewedReason(snapshot.policy, question);
  if (permit === undefined) return unreachedReason(snapshot.policy, tool, question.caller);
  const grant = `Grant ${quoted(permit.grant.metadata.name)}`;
  const providerNote = providerReason(tool, question);
  if (decision.kind === "allowed") {
    if (awaitsRequest(permit, question))
      return `${grant} lists it, to be asked for. Only a call with arguments is refused.`;
    const allows = [`${grant} allows it`, ...describeApprovalAndRate(permit.grant)].join("; ");
    return providerNote === undefined ? `${allows}.` : `${allows}. ${providerNote}`;
  }

  const { name: connector, manifest } = tool.connector;
  switch (decision.refusal.code) {
    case "not_granted":
      return `${grant} expired at ${new Date(permit.expiresAt).toISOString()}.`;
    case "revoked":
      return `There is a hold on ${quoted(findRevokingHold(snapshot, tool, question.caller) ?? holdTarget.grant(permit.grant.metadata.name))}.`;
    case "connector_disabled":
      if (manifest.spec.terms?.unmet)
        return `Connector "${connector}" is blocked by a prerequisite. ${manifest.spec.terms.unmet.join(" ")}`;
      return manifest.spec.enabled
        ? `There is a hold on "${holdTarget.connector(connector)}".`
        : `Connector "${connector}" does not say "enabled: true".`;
    case "tool_changed":
      return `The tool changed upstream, and is quarantined until "${connector}" is reviewed again.`;
    case "not_verified":
      return "No discovery has confirmed the tool's reviewed digest yet.";
    case "provider_denied":
      return providerNote ?? "The caller may not use this provider.";
    case "request_required":
      return requestReason(permit, question.caller);
    case "argument_not_allowed":
      return `${grant} comes closest. ${brokenRuleReason(permit, question, partial)}`;
    default:
      return decision.refusal.message;
  }
}

function requestReason({ grant }: Permit, { run }: Caller): string {
  const lack = run
    ? "no request was approved before the run started, or it has ended"
    : "the caller has no approved request";
  return `Grant ${quoted(grant.metadata.name)} gives it on request, and ${lack}.`;
}

/** Why a caller has no value for a claim, as far as that can be told without its token. */
function missingClaimReason(name: string, { issuer, run }: Caller): string {
  const missing = `The caller has no claim ${quoted(name)}`;
  if (run?.parent) return `${missing}: a child run has none.`;
  if (issuer === undefined) return `${missing}: only an Issuer's tokens have claims.`;
  const value = name === "email" ? "an address that the provider says is verified" : "one string";
  const when = run ? " when the run starts" : "";
  return `${missing}: Issuer ${quoted(issuer)} must list it, and the token must have it${when}, as ${value}.`;
}

/** The question's caller must come from `withCurrentClaims`. */
export function brokenRuleReason(
  permit: Permit,
  { arguments: args, caller }: Question,
  partial?: PartialArguments,
): string | undefined {
  const broken = args && firstBrokenRule(permit, args, caller, partial);
  if (broken === undefined) return undefined;
  return [
    `The argument ${quoted(broken.path)} ${broken.problem}, and the rule is: ${describeRule(broken.path, broken.rule)}.`,
    ...missingClaims([broken], caller).map((name) => missingClaimReason(name, caller)),
  ].join(" ");
}
