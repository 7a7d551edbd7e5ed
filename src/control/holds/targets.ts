// Checks the target of a new hold, and reports what the hold does not stop.

import { Fault } from "../../core/fault.ts";
import { listAccess } from "../../core/plan/access.ts";
import type { AccessRow } from "../../core/plan/access-format.ts";
import { audiencesOverlap } from "../../core/policy/compare-audiences.ts";
import { holdTarget, parseHoldTarget } from "../../core/policy/holds.ts";
import { quoted } from "../../core/text/escape.ts";
import { didYouMean } from "../../core/text/suggest.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import { readKeys } from "../../io/postgres/tables/keys.ts";
import { readRun } from "../../io/postgres/tables/runs.ts";
import { type LiveState, requireAppliedConnector } from "../state/live.ts";

/** Lower-cases the kind. Plans print `Grant/payments`, and people paste that. */
export function normaliseHoldTarget(typed: string): string {
  return typed.replace(/^[A-Za-z]+(?=\/)/, (kind) => kind.toLowerCase());
}

function assertExists(what: string, name: string, names: string[]): void {
  if (names.includes(name)) return;
  throw new Fault(
    "not_found",
    `Live state has no ${what} ${quoted(name)}, so nothing was held.${didYouMean(name, names)}`,
    "`toolgrant access` and `toolgrant status` show what there is.",
  );
}

/** Throws unless the target exists. A mistyped hold would seem to have worked, but stop nothing. */
export async function assertHoldable(db: Queryable, state: LiveState, text: string): Promise<void> {
  const target = parseHoldTarget(text);
  if (target === undefined) {
    throw new Fault(
      "invalid_input",
      `${quoted(text)} is not something that can be held.`,
      "Use grant/NAME, connector/NAME, tool/CONNECTOR/NAME, subject/NAME, issuer/NAME, run/ID or credential/CONNECTOR@REVISION.",
    );
  }
  if (target.kind === "connector") requireAppliedConnector(state, target.name);
  if (target.kind === "issuer") assertExists("Issuer", target.name, [...state.policy.issuers.keys()]);
  if (target.kind === "run" && (await readRun(db, target.name)) === undefined) {
    const message = `There is no run ${quoted(target.name)}, so nothing was held.`;
    throw new Fault("not_found", message, "`toolgrant run list` shows the ids.");
  }
  if (target.kind === "tool") {
    assertExists("reviewed tool", target.name, [
      ...requireAppliedConnector(state, target.connector).tools.keys(),
    ]);
  }
  if (target.kind === "grant") {
    const grants = [...state.objects.values()].filter(({ manifest }) => manifest.kind === "Grant");
    assertExists(
      "Grant",
      target.name,
      grants.map(({ manifest }) => manifest.metadata.name),
    );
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
export async function subjectWarnings(db: Queryable, state: LiveState, text: string): Promise<string[]> {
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
