// The notices about what `status` reports of the sync, and of Grants and keys that will soon expire.
import { parseExpiry } from "../../core/manifest/values.ts";
import type { Problem } from "../../core/status/format.ts";
import type { Database } from "../../io/postgres/database.ts";
import { readHead } from "../../io/postgres/tables/head.ts";
import { readExpiringKeys } from "../../io/postgres/tables/keys.ts";
import { readSyncReport } from "../../io/postgres/tables/sync.ts";
import { updateNotices } from "../audit/notices.ts";
import { type RecordContent, toRecordedProblem } from "../audit/record-format.ts";
import type { Control } from "../control.ts";
import { EXPIRY_NOTICE, expiringGrants } from "./expiry.ts";

/** How long after an expiry its notice stands, so that a controller whose clock is behind does not raise it again. */
const CLOCK_MARGIN = 86_400_000;

/**
 * A stall lasts until a pass has no problem. During it each revision has one notice, and so has the failure to fetch,
 * whose wording changes from one retry to the next. A key is the revision, and the generation that was live then.
 */
export function noticeStall(db: Database): Promise<void> {
  return updateNotices(db, "sync", async (standing) => {
    const report = await readSyncReport(db);
    const { seq, refusal, attemptedRevision, appliedRevision } = await readHead(db);
    const raise = (revision: string | null, problem: Problem): void => {
      const cause = revision === null ? "fetch" : `${problem.code} ${revision}`;
      if ([...standing.keys].some((key) => key.startsWith(`${cause} `))) return;
      standing.raise(`${cause} ${seq}`, {
        type: "sync.stalled",
        sync: { revision, problem: toRecordedProblem(problem) },
      });
    };
    if (report.problem) return raise(report.problemRevision, report.problem);
    if (refusal) return raise(attemptedRevision, refusal);

    // A revert makes no generation, and nor does a source that is back. Nothing else would say that the stall is over.
    const last = [...standing.keys].at(-1);
    if (last?.endsWith(` ${seq}`)) {
      const sync = { revision: appliedRevision, by: "controller", created: 0, updated: 0, deleted: 0 };
      standing.clear(last, { type: "sync.applied", sync });
    }
    for (const key of standing.keys) standing.clear(key);
  });
}

/** A notice is for one time of expiry, so a Grant that is extended gets another when its new time comes near. */
export function noticeExpiries({ db, states }: Control): Promise<void> {
  return updateNotices(db, "expiries", async (standing) => {
    const raise = (expiry: NonNullable<RecordContent["expiry"]>): void =>
      standing.raise(`${expiry.expiresAt} ${expiry.kind} ${expiry.name}`, { type: "expiry.near", expiry });

    for (const { name, expires } of expiringGrants(await states.current())) {
      const expiresAt = new Date(parseExpiry(expires) ?? 0).toISOString();
      raise({ kind: "grant", name, subject: null, expiresAt });
    }
    for (const { id, subject, expiresAt } of await readExpiringKeys(db, EXPIRY_NOTICE))
      raise({ kind: "key", name: id, subject, expiresAt });
    for (const key of standing.keys)
      if (Date.parse(key.slice(0, key.indexOf(" "))) < Date.now() - CLOCK_MARGIN) standing.clear(key);
  });
}
