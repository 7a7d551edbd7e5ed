import { compareTools } from "../catalog/compare.ts";
import { schemaAt } from "../catalog/paths.ts";
import { digestOf } from "../digest.ts";
import { isJsonObject, type JsonObject } from "../json.ts";
import { memoize } from "../memoize.ts";
import { decide, permitsFor } from "../policy/decide.ts";
import type { RefusalCode } from "../policy/decision.ts";
import { startedAgain } from "../policy/projects.ts";
import { admits, providerArgument, providerUse } from "../policy/providers.ts";
import { brokenRule, stepsOf } from "../policy/rules.ts";
import type { Caller, Permit, Snapshot, ToolPolicy } from "../policy/snapshot.ts";
import { coverSearch } from "./cover.ts";

export interface RecordedCall {
  caller: Caller;
  connector: string;
  tool: string;
  /** The top-level arguments that the receipt keeps, each of them whole. */
  arguments: JsonObject | undefined;
  /** All the arguments were kept. */
  whole: boolean;
  /** Of every top-level argument that was passed, kept or not. */
  argumentNames: string[] | undefined;
  refusal: RefusalCode | undefined;
  times: number;
}

type Verdict = "allowed" | "refused" | "unknown";

const DECIDED_BY_MANIFESTS: readonly (RefusalCode | undefined)[] = [
  undefined,
  "not_granted",
  "connector_disabled",
  "invalid_arguments",
  "argument_not_allowed",
  "provider_denied",
];

/** What one snapshot makes of a call. `possible` are the Grants whose rules it is not known to break. */
interface Trial {
  verdict: Verdict;
  tool?: ToolPolicy | undefined;
  possible: Permit[];
}

/** Decides a recorded call again: `same`, unless it is the plan that would change its fate. */
export function createRetrial(
  before: Snapshot,
  after: Snapshot,
  at: number,
): (call: RecordedCall) => Verdict | "same" {
  const checksOf = memoize((tool: ToolPolicy) =>
    compareChecks(before.policy.connectors.get(tool.connector.name)?.tools.get(tool.name), tool),
  );

  return (call) => {
    if (!DECIDED_BY_MANIFESTS.includes(call.refusal)) return "same";
    const recorded = call.refusal === undefined ? "allowed" : "refused";
    const [was, now] = [tryCall(before, call, at), tryCall(after, call, at)];
    // Live state has moved since the call was made, so the plan is not what changes its fate.
    const invalid = call.refusal === "invalid_arguments" && !isWhole(call);
    if (was.verdict !== recorded && was.verdict !== "unknown" && !invalid) return "same";

    const verdict =
      isWhole(call) || now.tool === undefined ? now.verdict : weigh(call, was, now, checksOf(now.tool));
    return verdict === recorded ? "same" : verdict;
  };
}

function isWhole({ arguments: kept = {}, whole, argumentNames }: RecordedCall): boolean {
  return whole || (argumentNames?.every((name) => Object.hasOwn(kept, name)) ?? false);
}

function tryCall(snapshot: Snapshot, call: RecordedCall, at: number): Trial {
  const { connector, arguments: kept = {}, argumentNames } = call;
  const caller = startedAgain(snapshot.policy, call.caller);
  const question = { caller, connector, tool: call.tool, at };
  const decision = decide(snapshot, isWhole(call) ? { ...question, arguments: kept } : question);
  if (decision.kind === "refused" || isWhole(call)) return { verdict: decision.kind, possible: [] };

  const { tool } = decision;
  if (argumentNames !== undefined && !namesFit(tool, argumentNames))
    return { verdict: "refused", possible: [] };

  const naming = providerArgument(tool.connector.manifest, tool.name);
  if (naming !== undefined && !Object.hasOwn(kept, naming) && (argumentNames?.includes(naming) ?? true))
    return { verdict: "unknown", possible: [] };
  const use = providerUse(tool.connector.manifest, tool.name, kept, caller);
  if (use !== undefined && !admits(use.admittance)) return { verdict: "refused", possible: [] };

  // Unkept arguments stand in as null: no rule is tried on them, but a rule on another may mind their names.
  const args = { ...Object.fromEntries(argumentNames?.map((name) => [name, null]) ?? []), ...kept };
  const canTell = (ruled: Permit["rules"][number]): boolean => {
    const [name = ""] = stepsOf(ruled);
    return Object.hasOwn(kept, name) || (argumentNames !== undefined && !Object.hasOwn(args, name));
  };
  const possible = permitsFor(snapshot, tool, question).live.filter(({ rules }) =>
    rules.every((ruled) => !canTell(ruled) || brokenRule(ruled, args, caller) === undefined),
  );
  if (possible.length === 0) return { verdict: "refused", possible };
  return {
    verdict: possible.some(({ rules }) => rules.every(canTell)) ? "allowed" : "unknown",
    tool,
    possible,
  };
}

/** Names alone show an undeclared argument, and a required one that is missing. */
function namesFit({ reviewed }: ToolPolicy, names: readonly string[]): boolean {
  const schema = reviewed.definition.inputSchema;
  if (!isJsonObject(schema)) return true;
  const required = Array.isArray(schema.required) ? schema.required : [];
  return (
    required.every((name) => typeof name !== "string" || names.includes(name)) &&
    names.every((name) => name === "*" || schemaAt(schema, [name]).kind !== "undeclared")
  );
}

/** Whether the schema and the argument limits may now refuse what they accepted, or the reverse. */
interface Checks {
  stricter: boolean;
  looser: boolean;
}

function compareChecks(was: ToolPolicy | undefined, now: ToolPolicy): Checks {
  if (was === undefined) return { stricter: true, looser: true };
  const [old, next] = [was, now].map(({ reviewed }) => ({
    inputSchema: reviewed.definition.inputSchema ?? {},
  }));
  const changed = digestOf(old) !== digestOf(next);
  const moves = (["argumentBytes", "stringBytes"] as const).map(
    (limit) => now.connector.limits[limit] - was.connector.limits[limit],
  );
  return {
    stricter: (changed && !compareTools(old ?? {}, next ?? {}).compatible) || moves.some((move) => move < 0),
    looser: changed || moves.some((move) => move > 0),
  };
}

/** For a call kept only in part, which the plan does not plainly refuse: its recorded fate fills the gaps. */
function weigh({ refusal }: RecordedCall, was: Trial, now: Trial, checks: Checks): Verdict {
  if (refusal === "invalid_arguments") return checks.looser ? "unknown" : "refused";
  if (refusal === undefined) {
    if (checks.stricter) return "unknown";
    return now.verdict === "allowed" || allCovered(was.possible, now.possible) ? "allowed" : "unknown";
  }
  // A call that was refused before its arguments were checked is taken to fit the schema.
  if (now.verdict === "allowed") return "allowed";
  return allCovered(now.possible, was.possible) ? "refused" : "unknown";
}

/** All are in force now, so expiry is left aside. */
function allCovered(permits: readonly Permit[], by: readonly Permit[]): boolean {
  const search = coverSearch(by);
  return permits.every((permit) => search({ ...permit, expiresAt: 0 }, () => true) !== undefined);
}
