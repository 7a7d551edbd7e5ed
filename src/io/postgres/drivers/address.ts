import pg from "pg";
import { codeOf, Fault, messageOf } from "../../../core/fault.ts";
import { inertLine, quoted } from "../../../core/text/inert.ts";

/** An `@` in the path, or a `#` anywhere, means that a password was not encoded and would be misread. */
const SHAPE = /^postgres(ql)?:\/\/[^/?#]*(\/[^@?#]*(\?[^#]*)?|\?[^@#]*)?$/;

/** The URL is never quoted: it may hold a password in any position. */
function malformed(): Fault {
  return new Fault(
    "invalid_setting",
    "TOOLGRANT_DATABASE_URL is not a PostgreSQL URL.",
    "Set it to postgres://USER:PASSWORD@HOST:5432/DATABASE, with characters such as / ? # percent-encoded in the password.",
  );
}

/** Checks a connection URL, and names what it points at. */
export function describeUrl(connectionString: string): string {
  if (!SHAPE.test(connectionString)) throw malformed();
  try {
    const { host, port, database } = new pg.Client({ connectionString });
    return `the database ${quoted(database ?? "")} at ${inertLine(host)}:${port}`;
  } catch (error) {
    if (codeOf(error) === "ERR_INVALID_URL" || error instanceof URIError) throw malformed();
    throw new Fault(
      "invalid_setting",
      `An option in TOOLGRANT_DATABASE_URL cannot be used: ${inertLine(messageOf(error))}.`,
      "Correct the part after the ?, such as sslrootcert.",
    );
  }
}
