import pg from "pg";
import { codeOf, Fault, messageOf } from "../../../core/fault.ts";
import { escapeLine, quoted } from "../../../core/text/escape.ts";

/**
 * Rejects an `@` in the path and a `#` anywhere. Either means that a password was not percent-encoded, and
 * that the URL would be misread.
 */
const URL_SHAPE = /^postgres(ql)?:\/\/[^/?#]*(\/[^@?#]*(\?[^#]*)?|\?[^@#]*)?$/;

/** The URL is never quoted: it may hold a password in any position. */
function malformedUrl(): Fault {
  return new Fault(
    "invalid_setting",
    "TOOLGRANT_DATABASE_URL is not a PostgreSQL URL.",
    "Set it to postgres://USER:PASSWORD@HOST:5432/DATABASE, with characters such as / ? # percent-encoded in the password.",
  );
}

/** Validates a connection URL. Returns its database, host and port as a phrase for messages. */
export function describeDatabaseUrl(connectionString: string): string {
  if (!URL_SHAPE.test(connectionString)) throw malformedUrl();
  try {
    const { host, port, database } = new pg.Client({ connectionString });
    return `the database ${quoted(database ?? "")} at ${escapeLine(host)}:${port}`;
  } catch (error) {
    if (codeOf(error) === "ERR_INVALID_URL" || error instanceof URIError) throw malformedUrl();
    throw new Fault(
      "invalid_setting",
      `An option in TOOLGRANT_DATABASE_URL cannot be used: ${escapeLine(messageOf(error))}.`,
      "Correct the part after the ?, such as sslrootcert.",
    );
  }
}
