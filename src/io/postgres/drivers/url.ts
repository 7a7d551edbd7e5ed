import { isIP } from "node:net";
import { unescape as percentDecode } from "node:querystring";
import pg from "pg";
import { codeOf, Fault, messageOf } from "../../../core/fault.ts";
import { escapeLine, quoted } from "../../../core/text/escape.ts";
import { type Environment, isTlsOption, readTlsOptions, type TlsOptions } from "./tls/options.ts";

/**
 * Rejects an `@` in the path and a `#` anywhere. Either means that a password was not percent-encoded, and
 * that the URL would be misread.
 */
const URL_SHAPE = /^postgres(ql)?:\/\/[^/?#]*(\/[^@?#]*(\?[^#]*)?|\?[^@#]*)?$/;

export interface DatabaseUrl {
  /** Its database, host and port, as a phrase for messages. */
  name: string;
  /** What the `pg` package is given: the URL without its TLS options. */
  connectionString: string;
  /** The name that the server's certificate must have, or the folder of a Unix socket. */
  host: string;
  tls: TlsOptions;
}

/** The URL is never quoted: it may hold a password in any position. */
function malformedUrl(): Fault {
  return new Fault(
    "invalid_setting",
    "TOOLGRANT_DATABASE_URL is not a PostgreSQL URL.",
    "Set it to postgres://USER:PASSWORD@HOST:5432/DATABASE, with characters such as / ? # percent-encoded in the password.",
  );
}

/** Unlike in a form, and as in libpq, a `+` stays a `+`. */
function decodeOption(option: string): [string, string] {
  const [name = "", ...value] = option.split("=");
  return [percentDecode(name), percentDecode(value.join("="))];
}

function readAddress(connectionString: string): Pick<pg.Client, "host" | "port" | "database"> {
  try {
    return new pg.Client({ connectionString, ssl: false, sslnegotiation: "postgres" });
  } catch (error) {
    if (codeOf(error) === "ERR_INVALID_URL" || error instanceof URIError) throw malformedUrl();
    throw new Fault(
      "invalid_setting",
      `An option in TOOLGRANT_DATABASE_URL cannot be used: ${escapeLine(messageOf(error))}.`,
      "Correct the part after the ?.",
    );
  }
}

/** Validates a connection URL. `env` has the variables that stand in for its TLS options. */
export function parseDatabaseUrl(url: string, env: Environment): DatabaseUrl {
  if (!URL_SHAPE.test(url)) throw malformedUrl();
  const [, base, query = ""] = /^([^?]*)\??(.*)$/s.exec(url) ?? [];
  const options = query.split("&").filter(Boolean);
  const kept = options.filter((option) => !isTlsOption(decodeOption(option)[0]));
  const { host, port, database } = readAddress(`${base}?${kept.join("&")}`);
  const tls = readTlsOptions(options.map(decodeOption), env);

  const address = tls.option("hostaddr");
  if (address && !isIP(address.value))
    throw new Fault(
      "invalid_setting",
      `${address.source} is not an IP address.`,
      "Give one address, or remove it.",
    );
  if (address) kept.push(`host=${address.value}`);
  const namesHost = URL.parse(url)?.hostname || options.some((option) => option.startsWith("host="));
  const serverName = address && (!namesHost || host.startsWith("/")) ? address.value : host;
  return {
    name: `the database ${quoted(database ?? "")} at ${escapeLine(serverName)}:${port}`,
    connectionString: `${base}?${kept.join("&")}`,
    host: serverName,
    tls,
  };
}
