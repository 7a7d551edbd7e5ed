// Who could call what, at one time or over a period. It runs in time slices, since `serve` has a broker in its process.

import { isDeepStrictEqual } from "node:util";
import { runInSlices } from "../../concurrency/time-slices.ts";
import { groupedBy } from "../../core/collections.ts";
import { Fault, isFault } from "../../core/fault.ts";
import { stringifyJson } from "../../core/json-text.ts";
import type { AccessQuery } from "../../core/plan/access.ts";
import type { AccessRow } from "../../core/plan/access-format.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import {
  changeLog,
  changesBetween,
  type Generation,
  generationsUntil,
  readAccessEvents,
  type StoredChange,
} from "../../io/postgres/tables/generations.ts";
import { readHolds } from "../../io/postgres/tables/holds.ts";
import type { Control } from "../control.ts";
import { type AccessTracker, createAccessTracker } from "./access-tracker.ts";
import { readApprovedAccess } from "./approved-access.ts";
import {
  type CallerQuery,
  type QueriedCallers,
  readQueriedSubject,
  resolveQueriedCallers,
} from "./caller-query.ts";
import type { Caveat } from "./format.ts";
import { momentCaveats, periodCaveats } from "./subject-caveats.ts";
import { actorsOfSubject, type SubjectActor } from "./subjects.ts";

export type AccessQuestion = CallerQuery & Pick<AccessQuery, "tool" | "inactive">;

type AccessSpan = AccessRow & { since: string; until: string };

export interface Listing<Row> {
  rows: Row[];
  /** What the rows assume about the subject that was asked about. */
  caveats: Caveat[];
  /** Those of that subject, at one moment. */
  actors?: SubjectActor[] | undefined;
}

/** All questions about access together get the time slices of one caller. */
export const ACCOUNT = "operation: access";
const GENERATIONS_PER_QUERY = 200;

const iso = (time: number): string => new Date(time).toISOString();

/** The generation that was live at `time`, or the newest one if `time` is null. */
export async function generationAt({ db }: Control, time: string | null): Promise<Generation | undefined> {
  return (await generationsUntil(db, time, 1))[0];
}

function* applyAll(tracker: AccessTracker, changes: readonly StoredChange[]): Generator<void, void> {
  for (const change of changes) {
    tracker.apply(change);
    yield;
  }
}

/** A tracker with the manifests of generation `seq`, and the holds that were in force at `time`. */
async function loadTracker(db: Queryable, seq: number, time: string | null): Promise<AccessTracker> {
  const tracker = createAccessTracker();
  for (const { target } of await readHolds(db, time)) tracker.countHold(target, 1);
  await runInSlices(ACCOUNT, applyAll(tracker, await changesBetween(db, 0, seq)));
  return tracker;
}

/** Sorts by Connector and tool, and otherwise keeps the order. Only the tools are compared, not all the rows. */
function sortedByTool<Row extends AccessRow>(rows: readonly Row[]): Row[] {
  const byTool = groupedBy(rows, ({ connector, tool }) => `${connector} ${tool}`);
  return [...byTool.keys()].sort().flatMap((key) => byTool.get(key) ?? []);
}

/** `generation` is the one that was live at `time`. */
export async function accessAt(
  control: Control,
  generation: Generation | undefined,
  { tool, inactive, ...query }: AccessQuestion,
  time: string | null,
): Promise<Listing<AccessRow>> {
  const at = time === null ? Date.now() : Date.parse(time);
  const tracker = await loadTracker(control.db, generation?.seq ?? 0, time);
  for (const request of await readApprovedAccess(control, {
    since: time,
    until: time,
    subject: query.subject,
  }))
    tracker.setApproved(request, true);
  const record = await readQueriedSubject(control, query);
  const when = time === null ? "now" : at;
  const callers = resolveQueriedCallers(control, tracker, query, record, when);
  const rows = await runInSlices(ACCOUNT, tracker.update(at, { ...callers, tool, inactive }));
  const actors = record ? actorsOfSubject(control.settings, tracker, record, when) : [];
  const caveats = record ? momentCaveats(tracker, record, when, actors) : [];
  return { rows: sortedByTool([...rows.values()].flat()), caveats, actors };
}

/** Returns a function that gives the changes from the generation that it last reached, at first `seq`, up to a later one. */
function readAhead(db: Queryable, seq: number, last: number): (through: number) => Promise<StoredChange[]> {
  let reached = seq;
  let read = seq;
  let page = new Map<number, StoredChange[]>();
  return async (through) => {
    const changes: StoredChange[][] = [];
    while (reached < through) {
      if (reached === read) {
        read = Math.min(reached + GENERATIONS_PER_QUERY, last);
        page = groupedBy(await changeLog(db, reached, read), (change) => change.seq);
      }
      changes.push(page.get(++reached) ?? []);
    }
    return changes.flat();
  };
}

interface Moment {
  at: number;
  /** The same tracker each time, brought up to this moment. It must be updated before the next one is asked for. */
  tracker: AccessTracker;
  /** Whether a key, a person's groups, an Issuer or a Project has changed, so that the query may describe other callers than before. */
  mayChangeCallers: boolean;
}

/** The start of the period, and every moment in it when access could change: a generation, a hold, a request, the subject or an expiry. */
async function* momentsOfChange(
  control: Control,
  subject: string | undefined,
  since: number,
  until: number,
): AsyncGenerator<Moment> {
  const { db } = control;
  const first = (await generationAt(control, iso(since)))?.seq ?? 0;
  const tracker = await loadTracker(db, first, iso(since));
  const period = { since: iso(since), until: iso(until), subject };
  const ofRequests = (await readApprovedAccess(control, period)).flatMap((request) => [
    { kind: "request" as const, request, isInForce: true, time: Date.parse(request.approvedAt) },
    { kind: "request" as const, request, isInForce: false, time: Date.parse(request.until) },
  ]);
  const events = [...(await readAccessEvents(db, period)), ...ofRequests].sort((a, b) => a.time - b.time);
  const last = events.reduce(
    (max, event) => (event.kind === "generation" ? Math.max(max, event.seq) : max),
    first,
  );
  const changesThrough = readAhead(db, first, last);

  let next = 0;
  for (let at = since; at < until; at = Math.min(events[next]?.time ?? until, tracker.nextExpiry())) {
    let mayChangeCallers = at === since;
    for (let event = events[next]; event && event.time <= at; event = events[++next]) {
      if (event.kind === "subject") mayChangeCallers = true;
      else if (event.kind === "request") tracker.setApproved(event.request, event.isInForce);
      else if (event.kind === "generation") {
        const changes = await changesThrough(event.seq);
        await runInSlices(ACCOUNT, applyAll(tracker, changes));
        mayChangeCallers ||= changes.some(({ kind }) => kind === "Project" || kind === "Issuer");
      } else tracker.countHold(event.target, event.kind === "held" ? 1 : -1);
    }
    yield { at, tracker, mayChangeCallers };
  }
}

/** Spans in the order in which they began. `open` has those that have not ended, by Grant and then by their row's text. */
interface Spans {
  all: AccessSpan[];
  open: Map<string, Map<string, AccessSpan>>;
}

/** Ends the spans of these Grants whose rows are gone at `time`, and begins one, to last `until`, for each new row. */
function* recordRows(
  { all, open }: Spans,
  rowsByGrant: ReadonlyMap<string, AccessRow[]>,
  time: string,
  until: string,
): Generator<void, void> {
  for (const [grant, rows] of rowsByGrant) {
    const before = open.get(grant);
    const after = new Map<string, AccessSpan>();
    for (const row of rows) {
      const key = stringifyJson(row);
      const known = before?.get(key) ?? after.get(key);
      const span = known ?? { ...row, since: time, until };
      if (known === undefined) all.push(span);
      after.set(key, span);
    }
    for (const [key, span] of before ?? []) if (!after.has(key)) span.until = time;
    open.set(grant, after);
    yield;
  }
}

/** One row for each unbroken span of time in which a Grant gave a tool under the same conditions. */
export async function accessDuring(
  control: Control,
  { tool, inactive, ...query }: AccessQuestion,
  { since, until }: { since: number; until: number },
): Promise<Listing<AccessSpan>> {
  const record = await readQueriedSubject(control, query);
  const spans: Spans = { all: [], open: new Map() };
  let callers: QueriedCallers | undefined;
  let inputError: Fault | undefined;
  let wasEverValid = false;
  for await (const { at, tracker, mayChangeCallers } of momentsOfChange(
    control,
    query.subject,
    since,
    until,
  )) {
    const before = callers;
    try {
      if (mayChangeCallers) callers = resolveQueriedCallers(control, tracker, query, record, at);
      wasEverValid ||= callers !== undefined;
    } catch (error) {
      // A Project or a role may have existed for only part of the period, so the query is an error only if it was
      // invalid throughout.
      if (!isFault(error, "invalid_input")) throw error;
      inputError = error;
      callers = undefined;
    }
    if (!isDeepStrictEqual(before, callers)) tracker.invalidateAll();
    const rows = await runInSlices(ACCOUNT, tracker.update(at, callers && { ...callers, tool, inactive }));
    await runInSlices(ACCOUNT, recordRows(spans, rows, iso(at), iso(until)));
  }
  if (inputError && !wasEverValid) throw inputError;
  return { rows: sortedByTool(spans.all), caveats: record ? periodCaveats(record) : [] };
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
    "Give since when, and perhaps a later end. For one moment, give only that time.",
  );
}
