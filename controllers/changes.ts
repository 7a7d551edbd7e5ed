import type { Database } from "../src/io/postgres/database.ts";
import { readStateVersion } from "../src/io/postgres/tables/head.ts";
import { readSyncReport } from "../src/io/postgres/tables/sync.ts";
import type { Loop } from "./loop.ts";

interface ChangesDeps {
  db: Database;
  onSyncRequest(): void;
  onStateChange(): void;
}

/** Notices sync requests and state changes that other processes write. It polls, since LISTEN fails behind a connection pooler. */
export function changesLoop({ db, onSyncRequest, onStateChange }: ChangesDeps): Loop<"changes"> {
  let requests: number | undefined;
  let version: string | undefined;
  return {
    name: "changes",
    async pass() {
      const { requested, served } = await readSyncReport(db);
      // The sync loop's own poll may have served a new request already, but the other loops have yet to hear of it.
      if (requested !== (requests ?? served)) onSyncRequest();
      requests = requested;
      const now = await readStateVersion(db);
      if (now !== version) onStateChange();
      version = now;
    },
  };
}
