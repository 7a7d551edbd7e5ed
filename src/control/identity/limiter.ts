// A process has few database connections, and they go to whoever asks first. Work that a caller can ask for without
// limit waits here instead, so that its flood never stands in the queue ahead of other callers' admissions.
import pLimit, { type LimitFunction } from "p-limit";
import { Fault } from "../../core/fault.ts";
import { memoize } from "../../core/memoize.ts";
import { dispatcherOf } from "../../core/policy/projects.ts";
import { count } from "../../core/text/count.ts";
import type { Database } from "../../io/postgres/database.ts";
import { type Actor, accountOf } from "./actor.ts";

const AT_ONCE = 2;
const MOST_WAITING = 1_000;

const linesOf = memoize((_db: Database) => new Map<string, { turn: LimitFunction; size: number }>());

async function inLine<Result>(db: Database, name: string, work: () => Promise<Result>): Promise<Result> {
  const lines = linesOf(db);
  const line = lines.get(name) ?? { turn: pLimit(AT_ONCE), size: 0 };
  if (line.size >= MOST_WAITING) {
    const message = `The limit of ${count(MOST_WAITING, "request")} waiting has been reached.`;
    throw new Fault("overloaded", message, "Send fewer at once.");
  }
  lines.set(name, line);
  line.size++;
  try {
    return await line.turn(work);
  } finally {
    if (--line.size === 0) lines.delete(name);
  }
}

/**
 * Those who are not known yet share one line. A run waits in its own line and then in its dispatcher's, so more
 * runs get no more turns, and one run cannot crowd out the others. It throws `overloaded` if a line is full.
 */
export function limitPerCaller<Result>(
  db: Database,
  actor: Actor | undefined,
  work: () => Promise<Result>,
): Promise<Result> {
  if (actor === undefined) return inLine(db, "", work);
  const own = actor.run ? () => inLine(db, `runs of ${dispatcherOf(actor)}`, work) : work;
  return inLine(db, `as ${accountOf(actor)}`, own);
}
