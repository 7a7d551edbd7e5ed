// Explains a decision to an operator, in `explain` and in a failed Test. Unlike a refusal, these sentences name
// Grants and holds.

import { quoted } from "../text/escape.ts";
import { didYouMean } from "../text/suggest.ts";
import { firstBrokenRule } from "./argument-rules.ts";
import type { Decision, Question } from "./decision.ts";
import { describeApprovalAndRate, describeRule } from "./describe.ts";
import { findRevokingHold, holdTarget } from "./holds.ts";
import { roleOfRun } from "./projects.ts";
import { providerUse } from "./providers.ts";
import type { Permit, Policy, Snapshot, ToolPolicy } from "./snapshot.ts";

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

export function decisionReason(snapshot: Snapshot, question: Question, decision: Decision): string {
  const { tool, permit } = decision;
  if (tool === undefined) return unreviewedReason(snapshot.policy, question);
  const { run } = question.caller;
  if (
    permit === undefined &&
    run &&
    !roleOfRun(snapshot.policy, run)?.capabilities.includes("external_mcp")
  ) {
    return `The role ${quoted(run.role)} lacks the capability external_mcp.`;
  }
  if (permit === undefined)
    return tool.permits.length === 0
      ? "No Grant names this tool."
      : "No Grant of this tool reaches the caller.";
  const grant = `Grant ${quoted(permit.grant.metadata.name)}`;
  const providerNote = providerReason(tool, question);
  if (decision.kind === "allowed") {
    const allows = [`${grant} allows it`, ...describeApprovalAndRate(permit.grant)].join("; ");
    return providerNote === undefined ? `${allows}.` : `${allows}. ${providerNote}`;
  }

  const connector = tool.connector.name;
  switch (decision.refusal.code) {
    case "not_granted":
      return `${grant} expired at ${new Date(permit.expiresAt).toISOString()}.`;
    case "revoked":
      return `There is a hold on ${quoted(findRevokingHold(snapshot, tool, question.caller) ?? holdTarget.grant(permit.grant.metadata.name))}.`;
    case "connector_disabled":
      if (tool.connector.manifest.spec.terms?.unmet)
        return `Connector "${connector}" is blocked by a prerequisite: see "toolgrant catalog".`;
      return tool.connector.manifest.spec.enabled
        ? `There is a hold on "${holdTarget.connector(connector)}".`
        : `Connector "${connector}" does not say "enabled: true".`;
    case "tool_changed":
      return `The tool changed upstream and is quarantined. Run "toolgrant review ${connector}".`;
    case "not_verified":
      return "No discovery has confirmed the tool's reviewed digest yet.";
    case "provider_denied":
      return (
        providerNote ?? "The run's parent may not use this provider, or the run could not when it started."
      );
    case "argument_not_allowed":
      return `${grant} comes closest. ${brokenRuleReason(permit, question)}`;
    default:
      return decision.refusal.message;
  }
}

export function brokenRuleReason(permit: Permit, { arguments: args, caller }: Question): string | undefined {
  const broken = args && firstBrokenRule(permit, args, caller);
  if (broken === undefined) return undefined;
  return `The argument ${quoted(broken.path)} ${broken.problem}, and the rule is: ${describeRule(broken.path, broken.rule)}.`;
}
