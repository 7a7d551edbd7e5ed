import type { Log } from "../../io/log.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import { saveCredentialUses } from "../../io/postgres/tables/credentials.ts";

/** Records when each credential version was last sent. A call only notes it in memory, and a timer writes it. */
export interface CredentialUsage {
  note(versionId: string | undefined): void;
  close(): Promise<void>;
}

const FLUSH_INTERVAL = 2_000;

export function createCredentialUsage(db: Queryable, log: Log): CredentialUsage {
  const pending = new Map<string, number>();
  let flushing: Promise<void> | undefined;

  async function write(): Promise<void> {
    const seen = [...pending];
    if (seen.length === 0) return;
    await saveCredentialUses(db, new Map(seen.map(([id, at]) => [id, performance.now() - at])));
    for (const [id, at] of seen) if (pending.get(id) === at) pending.delete(id);
  }

  function flush(): Promise<void> {
    flushing ??= write()
      .catch((error) => log.debug({ error }, "Could not record which credentials were used."))
      .finally(() => {
        flushing = undefined;
      });
    return flushing;
  }

  const timer = setInterval(flush, FLUSH_INTERVAL).unref();
  return {
    note(versionId) {
      if (versionId !== undefined) pending.set(versionId, performance.now());
    },
    async close() {
      clearInterval(timer);
      await flushing;
      await flush();
    },
  };
}
