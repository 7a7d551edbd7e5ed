// Checks the target of a new hold, and reports what the hold does not stop.

import { Fault } from "../../core/fault.ts";
import { listAccess } from "../../core/plan/access.ts";
import type { AccessRow } from "../../core/plan/access-format.ts";
import { audiencesOverlap } from "../../core/policy/compare-audiences.ts";
import { holdTarget, parseHoldTarget } from "../../core/policy/holds.ts";
import { findTools, splitToolName } from "../../core/policy/tool-names.ts";
import { HOLD_LOCKS_OUT, normaliseHoldTarget } from "../../core/policy/typed-holds.ts";
import { quoted } from "../../core/text/escape.ts";
import { didYouMean } from "../../core/text/suggest.ts";
import { findToken, type PastedToken } from "../../core/text/tokens.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import { readKeys } from "../../io/postgres/tables/keys.ts";
import { readRun } from "../../io/postgres/tables/runs.ts";
import type { Actor } from "../identity/actor.ts";
import { type LiveState, requireAppliedConnector } from "../state/live.ts";
import { lockoutTargets } from "./enforce.ts";

function toolTarget({ policy }: LiveState, typed: string): string {
  // `CONNECTOR/NAME` is how holds are stored, so it never means a tool that has this for its whole name.
  const stored = parseHoldTarget(`tool/${typed}`);
  if (stored?.kind === "tool" && policy.connectors.get(stored.connector)?.tools.has(stored.name))
    return holdTarget.tool(stored.connector, stored.name);

  const split = splitToolName(typed);
  const found = findTools(policy, typed);
  if (found.length === 0 && split) found.push(...findTools(policy, split.tool, split.connector));
  const targets = found.map(({ connector, name }) => holdTarget.tool(connector.name, name));
  if (targets.length > 1) {
    const message = `${quoted(typed)} can mean ${targets.map((target) => quoted(target)).join(" or ")}.`;
    throw new Fault("invalid_input", message, "Name the tool together with its Connector.");
  }
  const target = targets[0] ?? (split && holdTarget.tool(split.connector, split.tool));
  if (target) return target;
  const names = [...policy.connectors.values()].flatMap(({ tools }) => [...tools.keys()]);
  const message = `No reviewed tool is called ${quoted(typed)}.${didYouMean(typed, names)}`;
  throw new Fault("not_found", message, "`toolgrant access` lists the tools.");
}

/** A run's token stands for its run. No other token can be held, and none may be stored or repeated. */
function tokenTarget(token: PastedToken): string {
  if (token.kind === "run") return holdTarget.run(token.id);
  if (token.kind === "key") throw keyCannotBeHeld(token.id);
  throw new Fault("invalid_input", "A token cannot be held.", "Hold its subject, or its Issuer.");
}

function keyCannotBeHeld(id: string): Fault {
  return new Fault(
    "invalid_input",
    `${id} is a key, which cannot be held.`,
    `Hold its subject, or run \`toolgrant key revoke ${id}\` to end it for good.`,
  );
}

/** The target as holds store it. People paste `Grant/payments` from plans, and tools under any of their names. */
export function resolveHoldTarget(state: LiveState, typed: string): string {
  const token = findToken(typed);
  if (token) return tokenTarget(token);
  const target = normaliseHoldTarget(typed);
  const [, tool] = /^tool\/(.+)$/.exec(target) ?? [];
  return tool === undefined ? target : toolTarget(state, tool);
}

function assertExists(what: string, name: string, names: string[]): void {
  if (names.includes(name)) return;
  throw new Fault(
    "not_found",
    `There is no ${what} ${quoted(name)}, so nothing was held.${didYouMean(name, names)}`,
    "`toolgrant access` and `toolgrant status` show what there is.",
  );
}

function grantNames({ objects }: LiveState): string[] {
  return [...objects.values()].flatMap(({ manifest }) =>
    manifest.kind === "Grant" ? manifest.metadata.name : [],
  );
}

/** Throws unless the target exists. A mistyped hold would seem to have worked, but stop nothing. */
export async function assertHoldable(db: Queryable, state: LiveState, text: string): Promise<void> {
  // These are looked up before the target is parsed, so that even a malformed name gets a suggestion.
  const [, kind, name = ""] = /^([a-z]+)\/(.+)$/.exec(text) ?? [];
  if (kind === "connector") requireAppliedConnector(state, name);
  if (kind === "grant") assertExists("Grant", name, grantNames(state));
  if (kind === "issuer") assertExists("Issuer", name, [...state.policy.issuers.keys()]);
  if (kind === "run" && (await readRun(db, name)) === undefined) {
    const message = `There is no run ${quoted(name)}, so nothing was held.`;
    throw new Fault("not_found", message, "`toolgrant run list` shows the ids.");
  }
  if (kind === "subject") {
    const keys = await readKeys(db);
    const isKeyId = keys.some(({ id }) => id === name);
    if (isKeyId && !keys.some(({ subject }) => subject === name)) throw keyCannotBeHeld(name);
  }

  const target = parseHoldTarget(text);
  if (target === undefined) {
    const hint =
      kind === "credential"
        ? "Give the Connector and the revision, as in credential/tracker@2."
        : "Use grant/NAME, connector/NAME, tool/CONNECTOR/NAME, subject/NAME, issuer/NAME, run/ID or credential/CONNECTOR@REVISION.";
    throw new Fault("invalid_input", `${quoted(text)} is not something that can be held.`, hint);
  }
  if (target.kind === "tool") {
    const { tools } = requireAppliedConnector(state, target.connector);
    assertExists("reviewed tool", target.name, [...tools.keys()]);
  }
  if (target.kind === "credential") {
    const versions = state.credentialVersions.filter(({ connector }) => connector === target.connector);
    assertExists(
      "credential revision",
      target.revision,
      versions.map(({ label }) => label),
    );
  }
}

/** A subject can be held before it has ever called, so one that looks mistyped gets a warning and not an error. */
async function subjectWarnings(db: Queryable, state: LiveState, text: string): Promise<string[]> {
  const target = parseHoldTarget(text);
  if (target?.kind !== "subject") return [];
  const { name } = target;
  const [prefix = "", rest] = name.split(":");
  if (rest !== undefined) {
    const prefixes = ["local", "run", ...state.policy.issuers.keys()];
    return prefixes.includes(prefix)
      ? []
      : [`There is no Issuer ${quoted(prefix)}.${didYouMean(prefix, prefixes)}`];
  }
  const subjects = (await readKeys(db)).map((key) => key.subject);
  return subjects.includes(name)
    ? []
    : [`No key has the subject ${quoted(name)}.${didYouMean(name, subjects)}`];
}

export async function holdWarnings(
  db: Queryable,
  state: LiveState,
  actor: Actor,
  target: string,
): Promise<string[]> {
  return lockoutTargets(actor).includes(target) ? [HOLD_LOCKS_OUT] : subjectWarnings(db, state, target);
}

/** For a held Grant: the other Grants that may still give the same tools to some of the same callers. */
export function remainingAccess(state: LiveState, target: string): AccessRow[] {
  const at = Date.now();
  const lost = listAccess(state.policy, { holds: [], at, inactive: true }).filter(
    ({ grant }) => holdTarget.grant(grant) === target,
  );
  const audiences = new Map(lost.map(({ connector, tool, who }) => [`${connector} ${tool}`, who]));
  return listAccess(state.policy, { holds: state.holds, at }).filter(({ connector, tool, who }) => {
    const audience = audiences.get(`${connector} ${tool}`);
    return audience !== undefined && audiencesOverlap(audience, who);
  });
}
