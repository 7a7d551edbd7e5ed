// Puts a lasting condition, such as a quarantine, on the trail once, however often and by however many controllers it
// is seen.
import type { Database } from "../../io/postgres/database.ts";
import { readStandingKeys, recordNotices, swapStandingKeys } from "../../io/postgres/tables/notices.ts";
import type { RecordContent } from "./record-format.ts";

/** The conditions of one topic that have had their notice and still hold. Each has a key. */
export interface StandingNotices {
  keys: ReadonlySet<string>;
  /** The condition holds. Its notice is written unless it stands already. */
  raise(key: string, notice: RecordContent): void;
  /** The condition does not hold. If it stood, `notice` is written, and it can be raised again. */
  clear(key: string, notice?: RecordContent): void;
}

/**
 * `compare` must itself read the state that it goes by. Nothing is written if another process has changed the topic
 * since before that, so an old view never undoes a newer one, and the next pass compares again.
 */
export async function updateNotices<Result>(
  db: Database,
  topic: string,
  compare: (standing: StandingNotices) => Promise<Result>,
): Promise<Result> {
  const stored = await readStandingKeys(db, topic);
  const keys = new Set(stored.keys);
  const notices: RecordContent[] = [];
  const result = await compare({
    keys,
    raise(key, notice) {
      if (!keys.has(key)) notices.push(notice);
      keys.add(key);
    },
    clear(key, notice) {
      if (keys.delete(key) && notice) notices.push(notice);
    },
  });
  if (notices.length > 0 || keys.size !== stored.keys.length) {
    await db.transaction(async (tx) => {
      if (await swapStandingKeys(tx, topic, { ...stored, keys: [...keys] })) await recordNotices(tx, notices);
    });
  }
  return result;
}
