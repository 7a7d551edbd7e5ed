// Facts about the PostgreSQL server and the connected role, for `toolgrant doctor`.

import type { Queryable } from "../database.ts";
import { onlyRow } from "./rows.ts";

interface DatabaseServerInfo {
  major: number;
  readOnly: boolean;
  encoding: string;
  /** Which of the settings that make a commit survive a crash are turned off. */
  unsafe: string[];
}

interface RolePrivileges {
  role: string;
  owns: boolean;
  reconciles: boolean;
  brokers: boolean;
}

export async function readDatabaseServerInfo(db: Queryable): Promise<DatabaseServerInfo> {
  const rows = await db.query<DatabaseServerInfo>(
    `select current_setting('server_version_num')::integer / 10000 as major,
       current_setting('transaction_read_only') = 'on' as "readOnly", current_setting('server_encoding') as encoding,
       array(
         select name from pg_settings where name in ('fsync', 'synchronous_commit') and setting = 'off'
       ) as unsafe`,
  );
  return onlyRow(rows, "pg_settings");
}

export async function readRolePrivileges(db: Queryable): Promise<RolePrivileges> {
  const rows = await db.query<RolePrivileges>(
    `select current_user as role, pg_has_role(relowner, 'member') as owns,
       has_table_privilege('generations', 'insert') as reconciles,
       has_table_privilege('open_calls', 'insert') as brokers
     from pg_class where oid = 'events'::regclass`,
  );
  return onlyRow(rows, "events");
}
