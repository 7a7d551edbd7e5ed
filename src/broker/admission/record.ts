import type { CallRecord, OutcomeRecord, RunRecord } from "../../control/audit/receipt-format.ts";
import type { Actor } from "../../control/identity/actor.ts";
import type { State } from "../../control/state/states.ts";
import { digestOf } from "../../core/digest.ts";
import type { JsonObject } from "../../core/json.ts";
import { DEFAULT_LIMITS } from "../../core/manifest/limits.ts";
import { urlOf } from "../../core/manifest/repository.ts";
import { boundsProblem } from "../../core/policy/bounds.ts";
import { dispatcherOf } from "../../core/policy/projects.ts";
import { providerArgument } from "../../core/policy/providers.ts";
import { ruledArguments } from "../../core/policy/recorded.ts";
import { inertLine } from "../../core/text/inert.ts";
import type { CallEvent } from "../../io/postgres/tables/admission.ts";
import type { Settings } from "../../io/settings.ts";
import type { Call } from "../contract.ts";
import { OUTCOME_PATIENCE } from "./journal.ts";
import { providerRecord } from "./provider-record.ts";
import type { Ready, Refused } from "./resolve.ts";

const ARGUMENT_BYTES = 16 * 1024;
const RESULT_BYTES = 16 * 1024;
const NAME_BYTES = 2 * 1024;
const EXCERPT_LENGTH = 256;
const MOST_EXCERPTS = 16;
const LONGEST_NAME = 200;

type Recorded = Pick<CallRecord, "argumentDigest" | "arguments" | "argumentNames" | "truncated" | "excerpts">;

const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** Whole values only, since replay decides on them. Earlier arguments get the room first. */
function capped(wanted: JsonObject): Pick<Recorded, "arguments" | "truncated" | "excerpts"> {
  if (bytesOf(wanted) <= ARGUMENT_BYTES) return { arguments: wanted, truncated: false };
  const kept: [string, JsonObject[string]][] = [];
  const excerpts: [string, string][] = [];
  let room = ARGUMENT_BYTES;
  for (const [name, value] of Object.entries(wanted)) {
    const size = bytesOf([name, value]);
    if (size <= room) {
      kept.push([name, value]);
      room -= size;
    } else if (excerpts.length < MOST_EXCERPTS) {
      excerpts.push([name.slice(0, LONGEST_NAME), JSON.stringify(value).slice(0, EXCERPT_LENGTH)]);
    }
  }
  return { arguments: Object.fromEntries(kept), truncated: true, excerpts: Object.fromEntries(excerpts) };
}

function effectOf(prepared: Ready | Refused): CallRecord["effect"] {
  return (prepared.kind === "ready" ? prepared.terms : prepared.tool)?.reviewed.effect ?? null;
}

function recordedArguments(args: JsonObject, prepared: Ready | Refused, all: boolean): Recorded {
  const { kind, tool, permit } = prepared;
  // Arguments that were refused unchecked may be too deep even to serialise.
  if (kind === "refused" && boundsProblem(args, tool?.connector.limits ?? DEFAULT_LIMITS) !== undefined) {
    return { argumentDigest: null, arguments: {}, argumentNames: null, truncated: true };
  }
  const ruled = permit ? ruledArguments(permit, args) : {};
  const naming = tool && providerArgument(tool.connector.manifest, tool.name);
  // The provider's gate is a rule too, and replay decides on it.
  if (naming !== undefined && Object.hasOwn(args, naming)) ruled[naming] = args[naming] ?? null;
  const names = Object.keys(args);
  return {
    argumentDigest: digestOf(args),
    argumentNames: bytesOf(names) <= NAME_BYTES ? names : null,
    ...capped(all || effectOf(prepared) === "write" ? { ...ruled, ...args } : ruled),
  };
}

/** Calls are routed by look-up. A name that routes nowhere is split only to file its receipt. */
function addressee(state: State, { connector, name }: Call): { connector: string | null; tool: string } {
  const [, prefix, rest] =
    connector === undefined ? (/^([a-z0-9-]+)__(.+)$/s.exec(name) ?? []) : [name, connector, name];
  const known = prefix !== undefined && rest !== undefined && state.policy.connectors.has(prefix);
  return { connector: known ? prefix : null, tool: inertLine((known ? rest : name).slice(0, LONGEST_NAME)) };
}

function runRecord(caller: Actor): RunRecord | undefined {
  const { run } = caller;
  return (
    run && {
      dispatcher: dispatcherOf(caller),
      parent: run.lineage.at(-2) ?? null,
      campaign: run.campaign ?? null,
      task: run.task,
      project: run.project,
      repository: run.repository ? urlOf(run.repository) : null,
      role: run.role || null,
      stage: run.stage || null,
      frozenGeneration: run.freeze.generation,
      frozenCommit: run.freeze.commit,
    }
  );
}

/** Of a result that was admitted, and so has no credential in it. */
export function recordedResult(
  result: JsonObject,
  bytes: number,
): Pick<OutcomeRecord, "result" | "resultExcerpt"> {
  if (bytes <= RESULT_BYTES) return { result };
  return { resultExcerpt: Buffer.from(JSON.stringify(result)).toString("utf8", 0, RESULT_BYTES) };
}

/** The intent of a call that is ready, or the receipt of one that is refused. */
export function callEvent(
  invocationId: string,
  state: State,
  call: Call,
  prepared: Ready | Refused,
  settings: Pick<Settings, "record">,
): CallEvent {
  const { tool, permit } = prepared;
  const { subject, groups, keyId } = call.identity;
  const recorded = recordedArguments(call.arguments, prepared, settings.record.includes("arguments"));
  const refused = prepared.kind === "refused" ? prepared : undefined;
  const filed = tool ? { connector: tool.connector.name, tool: tool.name } : addressee(state, call);
  // A run may be refused by the manifests that it was started in. Otherwise the current ones speak.
  const gate = refused?.tool?.connector ?? state.policy.connectors.get(filed.connector ?? "");
  // One shape and no spreads: this runs for every call.
  const record: CallRecord = {
    groups: [...groups],
    admin: call.identity.admin || undefined,
    keyId: keyId ?? null,
    generation: state.generation?.id ?? null,
    commit: state.generation?.revision ?? null,
    reviewDigest: tool?.connector.review?.digest ?? null,
    toolDigest: tool?.reviewed.digest ?? null,
    effect: effectOf(prepared),
    credentialRevision: (tool && state.credentialRevision(tool.connector)) ?? null,
    argumentDigest: recorded.argumentDigest,
    argumentNames: recorded.argumentNames,
    arguments: recorded.arguments,
    truncated: recorded.truncated,
    excerpts: recorded.excerpts,
    ofRun: runRecord(call.identity),
    ofProvider: gate && providerRecord(gate.manifest, filed.tool, call, refused === undefined),
    sourceState: call.sourceState,
    approvalId: refused?.refusal.approvalId,
    code: refused?.refusal.code,
    cause: refused?.cause ?? refused?.refusal.message,
  };
  return {
    invocationId,
    subject,
    connector: filed.connector,
    tool: filed.tool,
    grant: permit?.grant.metadata.name ?? null,
    argumentDigest: recorded.argumentDigest,
    lifetime: prepared.kind === "ready" ? prepared.terms.limits.callTime + OUTCOME_PATIENCE : null,
    body: JSON.stringify(record),
  };
}
