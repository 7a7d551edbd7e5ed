import { quoted } from "../../core/text/escape.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import { databaseFromDriver } from "../../io/postgres/drivers/database-from-driver.ts";
import type { Driver } from "../../io/postgres/drivers/driver.ts";
import { describeTransport } from "../../io/postgres/drivers/transport.ts";
import { checkSchema } from "../../io/postgres/migrate.ts";
import { readDatabaseServerInfo, readRolePrivileges } from "../../io/postgres/tables/server.ts";
import { type DoctorResult, failure, ok, warning } from "./result.ts";

const MIN_POSTGRES_MAJOR = 14;
const LIMIT_ROLES_COMMAND = "`toolgrant migrate --broker-role NAME --controller-role NAME`";

async function checkServer(db: Queryable, name: string): Promise<DoctorResult[]> {
  const { major, readOnly, encoding, unsafe } = await readDatabaseServerInfo(db);
  const problems = [
    major < MIN_POSTGRES_MAJOR && {
      message: "That version is too old.",
      hint: `Use ${MIN_POSTGRES_MAJOR} or later.`,
    },
    readOnly && { message: "It is read-only.", hint: "Point TOOLGRANT_DATABASE_URL at the primary." },
    encoding !== "UTF8" && {
      message: `Its encoding is ${encoding}.`,
      hint: "Make it with `createdb --encoding UTF8 --template template0`.",
    },
  ];
  return [
    ok(`PostgreSQL ${major} answers for ${name}.`),
    ...problems.filter((problem) => problem !== false).map(failure),
    ...unsafe.map((setting) =>
      warning(`${setting} is off, so a crash can lose receipts and holds.`, "Turn it on in PostgreSQL."),
    ),
  ];
}

function checkTransport(driver: Driver): DoctorResult[] {
  const transport = driver.transport?.();
  if (!transport) return [];
  const { message, hint } = describeTransport(transport);
  return [hint ? warning(message, hint) : ok(message)];
}

async function checkRole(db: Queryable, forBroker: boolean): Promise<DoctorResult> {
  const { role, owns, reconciles, brokers } = await readRolePrivileges(db);
  const subject = `The role ${quoted(role)}`;
  const kind = forBroker ? "broker" : "controller";
  if (!(forBroker ? brokers : reconciles))
    return failure({
      message: `${subject} lacks a ${kind}'s rights.`,
      hint: `As the owner, run ${LIMIT_ROLES_COMMAND}.`,
    });
  if (owns || (forBroker && reconciles))
    return warning(
      `${subject} may do more than a ${kind} needs.`,
      `Give servers the roles of ${LIMIT_ROLES_COMMAND}.`,
    );
  return ok(`${subject} has a ${kind}'s rights.`);
}

/** Checks the server, the schema and the role, without migrating. `usable` says whether the tables can be read. */
export async function checkDatabase(
  driver: Driver,
  { embedded, forBroker }: { embedded: boolean; forBroker: boolean },
): Promise<{ results: DoctorResult[]; usable: boolean }> {
  const db = databaseFromDriver(driver);
  const results = embedded
    ? [
        warning(
          `This is ${driver.name}; a power cut can lose commits.`,
          "For production, run `toolgrant database move`.",
        ),
      ]
    : [...(await checkServer(db, driver.name)), ...checkTransport(driver)];
  const { from, to } = await checkSchema(driver);
  if (from < to) {
    const pending = warning(`The schema is at version ${from}, and needs ${to}.`, "Run `toolgrant migrate`.");
    return { results: [...results, pending], usable: false };
  }
  results.push(ok(`The schema is at version ${from}.`));
  if (!embedded) results.push(await checkRole(db, forBroker));
  return { results, usable: results.every(({ status }) => status !== "error") };
}
