// Reports a lasting state, such as a quarantine, by one system event, however often and by however many controllers it
// is seen.
import type { Database } from "../../io/postgres/database.ts";
import {
  readReportedKeys,
  recordSystemEvents,
  swapReportedKeys,
} from "../../io/postgres/tables/system-events.ts";
import type { RecordContent } from "./record-format.ts";

/** The states of one topic that have been reported and still hold. Each has a key. */
export interface Reported {
  keys: ReadonlySet<string>;
  /** The state holds. Its event is written unless it is reported already. */
  raise(key: string, event: RecordContent): void;
  /** The state does not hold. If it was reported, `event` is written, and it can be raised again. */
  clear(key: string, event?: RecordContent): void;
}

/**
 * `compare` must itself read the state that it goes by. Nothing is written if another process has changed the topic
 * since before that, so an old view never undoes a newer one, and the next pass compares again.
 */
export async function monitor<Result>(
  db: Database,
  topic: string,
  compare: (reported: Reported) => Promise<Result>,
): Promise<Result> {
  const stored = await readReportedKeys(db, topic);
  const keys = new Set(stored.keys);
  const events: RecordContent[] = [];
  const result = await compare({
    keys,
    raise(key, event) {
      if (!keys.has(key)) events.push(event);
      keys.add(key);
    },
    clear(key, event) {
      if (keys.delete(key) && event) events.push(event);
    },
  });
  if (events.length > 0 || keys.size !== stored.keys.length) {
    await db.transaction(async (tx) => {
      if (await swapReportedKeys(tx, topic, { ...stored, keys: [...keys] }))
        await recordSystemEvents(tx, events);
    });
  }
  return result;
}
