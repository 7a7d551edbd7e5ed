import { codeOf, Fault, isFault, messageOf } from "../../../core/fault.ts";
import { escapeLine } from "../../../core/text/escape.ts";
import { recogniseTlsFailure } from "./tls/failures.ts";

/** The SQLSTATE of a write in a read-only transaction. */
export const READ_ONLY = "25006";
/** The SQLSTATE of a session that the server ended because its transaction was idle. That has committed nothing. */
export const IDLE_TIMEOUT = "25P03";
/**
 * The SQLSTATEs that count as an outage: connection errors (08), lack of resources (53), shutdown or
 * cancellation (57), I/O errors (58), a transaction that was idle or ran for too long (25P03, 25P04), and the
 * server's own `lock_timeout` (55P03).
 */
const OUTAGE_SQLSTATE = /^(08|53|57|58|25P0[34]|55P03)/;

export function storeUnavailable(name: string, reason: string, options?: ErrorOptions): Fault {
  return new Fault(
    "store_unavailable",
    `Cannot use ${name}: ${escapeLine(reason)}.`,
    "Check that it is running, reachable and writable, then try again.",
    options,
  );
}

/**
 * Keeps only the SQLSTATE and the message. The libraries' errors also carry parameters and rows, which may be
 * secret.
 */
export function sqlError(code: string, message: string): Error {
  return Object.assign(new Error(message), { code });
}

/** Turns whatever `pg` or PGlite threw into a Fault or a `sqlError`. */
export function translateDriverError(error: unknown, name: string): Error {
  const sqlState = error instanceof Error && "severity" in error ? codeOf(error) : undefined;
  // Connecting to a name with several addresses fails with a code and no message.
  const message = messageOf(error) || (codeOf(error) ?? "the connection failed");
  const fault = (code: string, hint: string, reason = message): Fault =>
    new Fault(code, `Cannot use ${name}: ${escapeLine(reason)}.`, hint);

  // PgBouncer reports all of its errors as 08P01, which PostgreSQL uses for a wrong number of parameters.
  // Only the message tells them apart.
  const poolerMessage = sqlState === "08P01" ? message : "";
  const login = "Check the user and password in TOOLGRANT_DATABASE_URL, and the server's pg_hba.conf.";
  if (sqlState?.startsWith("28") || /^\w+ authentication failed/.test(poolerMessage))
    return fault("store_login_refused", login);
  if (sqlState === undefined && /^SASL: .*client password/.test(message))
    return fault("store_login_refused", login, "it wants a password");
  if (sqlState === "3D000" || poolerMessage.startsWith("no such database"))
    return fault(
      "store_missing",
      "Create it with `createdb`, or correct the name in TOOLGRANT_DATABASE_URL.",
    );
  if (sqlState === "42501")
    return fault(
      "store_forbidden",
      "Use a controller's role for commands. After an upgrade, run `toolgrant migrate` with --broker-role and --controller-role.",
    );
  if (sqlState === undefined) return storeUnavailable(name, message);
  const cause = sqlError(sqlState, message);
  const isOutage = OUTAGE_SQLSTATE.test(sqlState) && !poolerMessage.startsWith("bind message");
  return isOutage ? storeUnavailable(name, message, { cause }) : cause;
}

/** Like `translateDriverError`, for a connection that could not be made. A failure of TLS gets its own hint. */
export function translateConnectError(error: unknown, name: string): Error {
  const failure = recogniseTlsFailure(error);
  if (!failure && isFault(error, "store_unavailable")) return error;
  if (!failure) return translateDriverError(error, name);
  const code = codeOf(error)?.startsWith("28") ? "store_login_refused" : "store_unavailable";
  return new Fault(
    code,
    `Cannot use ${name}: ${escapeLine(failure.reason ?? messageOf(error))}.`,
    failure.hint,
  );
}
