// Reports what `status` shows of a stalled sync, and of Grants and keys that will soon expire.
import { parseExpiry } from "../../core/manifest/values.ts";
import type { Problem } from "../../core/status/format.ts";
import { asProblem } from "../../core/status/problem.ts";
import type { Database } from "../../io/postgres/database.ts";
import { readHead } from "../../io/postgres/tables/head.ts";
import { readExpiringKeys } from "../../io/postgres/tables/keys.ts";
import { readSyncReport } from "../../io/postgres/tables/sync.ts";
import { monitor } from "../audit/monitor.ts";
import type { RecordContent } from "../audit/record-format.ts";
import type { Control } from "../control.ts";
import { EXPIRY_NOTICE, expiringGrants } from "./expiry.ts";

/** How long after an expiry it stays reported, so that a controller whose clock is behind does not raise it again. */
const CLOCK_MARGIN = 86_400_000;

/**
 * A stall lasts until a pass has no problem. During it each revision is reported once, and so is the failure to fetch,
 * whose wording changes from one retry to the next. A key is the revision, and the generation that was live then.
 */
export function monitorStall(db: Database): Promise<void> {
  return monitor(db, "sync", async (reported) => {
    const report = await readSyncReport(db);
    const { seq, refusal, attemptedRevision, appliedRevision } = await readHead(db);
    const raise = (revision: string | null, problem: Problem): void => {
      const cause = revision === null ? "fetch" : `${problem.code} ${revision}`;
      if ([...reported.keys].some((key) => key.startsWith(`${cause} `))) return;
      reported.raise(`${cause} ${seq}`, {
        type: "sync.stalled",
        sync: { revision, problem: asProblem(problem) },
      });
    };
    if (report.problem) return raise(report.problemRevision, report.problem);
    if (refusal) return raise(attemptedRevision, refusal);

    // A revert makes no generation, and nor does a source that is back. Nothing else would say that the stall is over.
    const last = [...reported.keys].at(-1);
    if (last?.endsWith(` ${seq}`)) {
      const sync = { revision: appliedRevision, by: "controller", created: 0, updated: 0, deleted: 0 };
      reported.clear(last, { type: "sync.applied", sync });
    }
    for (const key of reported.keys) reported.clear(key);
  });
}

/** A stopped folder or a withheld tool is reported once, however many commits go by before it is mended. */
export function monitorUnapplied(db: Database): Promise<void> {
  return monitor(db, "unapplied", async (reported) => {
    const { unapplied } = await readSyncReport(db);
    const { appliedRevision: revision } = await readHead(db);
    const problems = new Map(unapplied.map((one) => [`${one.code} ${one.name}`, asProblem(one)]));
    for (const [key, problem] of problems)
      reported.raise(key, { type: "sync.stalled", sync: { revision, problem } });
    for (const key of reported.keys) if (!problems.has(key)) reported.clear(key);
  });
}

/** A key has the time of expiry, so a Grant that is extended is reported again when its new time comes near. */
export function monitorExpiries({ db, states }: Control): Promise<void> {
  return monitor(db, "expiries", async (reported) => {
    const raise = (expiry: NonNullable<RecordContent["expiry"]>): void =>
      reported.raise(`${expiry.expiresAt} ${expiry.kind} ${expiry.name}`, { type: "expiry.near", expiry });

    for (const { name, expires } of expiringGrants(await states.current())) {
      const expiresAt = new Date(parseExpiry(expires) ?? 0).toISOString();
      raise({ kind: "grant", name, subject: null, expiresAt });
    }
    for (const { id, subject, expiresAt } of await readExpiringKeys(db, EXPIRY_NOTICE))
      raise({ kind: "key", name: id, subject, expiresAt });
    for (const key of reported.keys)
      if (Date.parse(key.slice(0, key.indexOf(" "))) < Date.now() - CLOCK_MARGIN) reported.clear(key);
  });
}
