// The server settings that toolgrant relies on. Each new connection pins them, or is refused.
import type pg from "pg";
import { Fault } from "../../../core/fault.ts";
import { quoted } from "../../../core/text/escape.ts";

const TIMEOUT_MS = 10_000;

interface RequiredSetting {
  value: string;
  /** The values that will do, if `value` is not the only one. */
  accepts?: RegExp;
  /** A setting that only a superuser may change is checked, and never pinned. */
  privileged?: true;
}

const REQUIRED: Record<string, RequiredSetting> = {
  // A statement must see what the last holder of its lock wrote.
  default_transaction_isolation: { value: "read committed" },
  // An intent must be on disk before its call is sent.
  synchronous_commit: { value: "on", accepts: /^(?!off$)/ },
  // Triggers tell brokers of a hold, and keep the trail append-only.
  session_replication_role: { value: "origin", accepts: /^(origin|local)$/, privileged: true },
  // The others decide how values are written and read.
  DateStyle: { value: "ISO", accepts: /^ISO/ },
  array_nulls: { value: "on" },
  standard_conforming_strings: { value: "on" },
  extra_float_digits: { value: "1", accepts: /^\d/ },
};

const NAMES = Object.keys(REQUIRED);
const READ = `select pg_backend_pid(), ${NAMES.map((name) => `current_setting('${name}')`)}`;
const PIN = "select set_config(name, value, false) from unnest($1::text[], $2::text[]) as s (name, value)";

async function run(client: pg.Client, text: string, values: string[][] = []): Promise<string[]> {
  const query = { text, values, rowMode: "array" as const, query_timeout: TIMEOUT_MS };
  return (await client.query<string[]>(query)).rows[0] ?? [];
}

/**
 * Prepares a new connection, and returns whether it has a server session to itself. A pooler shares sessions between
 * clients, so nothing can be pinned through one, and a wrong setting throws `store_unavailable`. Poolers are known by
 * the process id that they make up for their clients.
 */
export async function pinSettings(client: pg.Client, name: string, assumePooler: boolean): Promise<boolean> {
  const [pid, ...found] = await run(client, READ);
  const ownsSession = !assumePooler && Number(pid) === (client as { processID?: number }).processID;
  const pins = Object.entries(REQUIRED).flatMap(([setting, { value, accepts, privileged }], index) => {
    const current = found[index] ?? "";
    const isRight = accepts?.test(current) ?? current === value;
    if (ownsSession && !privileged) return [{ setting, value: isRight ? current : value }];
    if (isRight) return [];
    throw new Fault(
      "store_unavailable",
      `Cannot use ${name}: its ${setting} is ${quoted(current)}, which toolgrant cannot change ${privileged ? "by itself" : "through a pooler"}.`,
      `Run \`ALTER DATABASE … SET ${setting} = '${value}'\`, or the same for the role, and restart any pooler.`,
    );
  });
  // A right value is pinned too, or reloading the server's configuration could change it.
  if (ownsSession)
    await run(client, PIN, [pins.map(({ setting }) => setting), pins.map(({ value }) => value)]);
  return ownsSession;
}
