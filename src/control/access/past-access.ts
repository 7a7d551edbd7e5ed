// Who could call what, at one time or over a period.

import { sortedBy } from "../../core/collections.ts";
import { Fault, isFault } from "../../core/fault.ts";
import { stringifyJson } from "../../core/json-text.ts";
import { type AccessQuery, listAccess } from "../../core/plan/access.ts";
import type { AccessRow } from "../../core/plan/access-format.ts";
import type { Policy } from "../../core/policy/snapshot.ts";
import { accessChangeTimes, generationsUntil } from "../../io/postgres/tables/generations.ts";
import { readHolds } from "../../io/postgres/tables/holds.ts";
import type { Control } from "../control.ts";
import { type AppliedState, loadApplied } from "../state/applied.ts";
import { type CallerQuery, resolveQueriedCallers } from "./caller-query.ts";

type AccessQuestion = CallerQuery & Pick<AccessQuery, "tool" | "inactive">;

type AccessSpan = AccessRow & { since: string; until: string };

const iso = (time: number): string => new Date(time).toISOString();

/** The generation that was live at `time`, or the newest one if `time` is null. */
export async function appliedAt(
  { db }: Control,
  time: string | null,
  previous?: AppliedState,
): Promise<AppliedState> {
  const [generation] = await generationsUntil(db, time, 1);
  return loadApplied(db, generation?.seq ?? 0, previous);
}

export async function accessAt(
  control: Control,
  policy: Policy,
  { tool, inactive, ...query }: AccessQuestion,
  time: string | null,
): Promise<AccessRow[]> {
  const at = time === null ? Date.now() : Date.parse(time);
  const holds = (await readHolds(control.db, time)).map(({ target }) => target);
  const callers = await resolveQueriedCallers(control, policy, query, at);
  return listAccess(policy, { ...callers, tool, inactive, holds, at });
}

function nextExpiry({ connectors }: Policy, after: number): number {
  let next = Infinity;
  for (const { tools } of connectors.values())
    for (const { permits } of tools.values())
      for (const { expiresAt } of permits) if (expiresAt > after) next = Math.min(next, expiresAt);
  return next;
}

/**
 * Splits the period at every moment when access could change: a new generation, a hold, a key, or a Grant's expiry.
 */
async function* unchangedIntervals(
  control: Control,
  subject: string | undefined,
  since: number,
  until: number,
): AsyncGenerator<{ policy: Policy; start: string; end: string }> {
  const changes = await accessChangeTimes(control.db, { since: iso(since), until: iso(until), subject });
  let applied: AppliedState | undefined;
  let start = since;
  for (const change of [...changes, until]) {
    while (start < change) {
      applied = await appliedAt(control, iso(start), applied);
      const end = Math.min(change, nextExpiry(applied.policy, start));
      yield { policy: applied.policy, start: iso(start), end: iso(end) };
      start = end;
    }
  }
}

/** One row for each unbroken span of time in which a Grant gave a tool under the same conditions. */
export async function accessDuring(
  control: Control,
  question: AccessQuestion,
  since: number,
  until: number,
): Promise<AccessSpan[]> {
  const spans: AccessSpan[] = [];
  const latest = new Map<string, AccessSpan>();
  let inputError: Fault | undefined;
  let wasEverValid = false;
  for await (const { policy, start, end } of unchangedIntervals(control, question.subject, since, until)) {
    try {
      for (const row of await accessAt(control, policy, question, start)) {
        const key = stringifyJson(row);
        const before = latest.get(key);
        if (before && before.until >= start) before.until = end;
        else {
          const span = { ...row, since: start, until: end };
          latest.set(key, span);
          spans.push(span);
        }
      }
      wasEverValid = true;
    } catch (error) {
      // A Project or a role may have existed for only part of the period, so the query is an error only if it was
      // invalid throughout.
      if (!isFault(error, "invalid_input")) throw error;
      inputError = error;
    }
  }
  if (inputError && !wasEverValid) throw inputError;
  return sortedBy(spans, (span) => `${span.connector} ${span.tool} ${span.since} ${span.grant}`);
}

export function parseEpoch(time: string): number {
  const epoch = Date.parse(time);
  if (Number.isNaN(epoch))
    throw new Fault("invalid_input", "That time does not exist.", "Give an RFC 3339 time.");
  return epoch;
}

/**
 * The period that `since` and `until` describe, if either is given. It ends now at the latest, since future access
 * is not known.
 */
export function parsePeriod(
  at?: string,
  since?: string,
  until?: string,
): { since: number; until: number } | undefined {
  if ((since ?? until) === undefined) return undefined;
  const end = Math.min(until === undefined ? Infinity : parseEpoch(until), Date.now());
  if (at === undefined && since !== undefined && parseEpoch(since) < end)
    return { since: parseEpoch(since), until: end };
  throw new Fault(
    "invalid_input",
    "That is not a period in the past.",
    "Give since, and perhaps a later until. For one moment, give only at.",
  );
}
