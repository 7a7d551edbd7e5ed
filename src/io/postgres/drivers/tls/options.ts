// The connection options that decide on TLS, with the meaning that libpq, and so psql, gives them. The `pg`
// package reads some of the same names differently, so it never sees them.
import { Fault } from "../../../../core/fault.ts";
import { quoted } from "../../../../core/text/escape.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

/** Each option of the URL, with the variable that stands in for it. */
const VARIABLES = {
  sslmode: "PGSSLMODE",
  sslrootcert: "PGSSLROOTCERT",
  sslcert: "PGSSLCERT",
  sslkey: "PGSSLKEY",
  sslpassword: undefined,
  sslcertmode: "PGSSLCERTMODE",
  sslcrl: "PGSSLCRL",
  sslcrldir: "PGSSLCRLDIR",
  sslnegotiation: "PGSSLNEGOTIATION",
  ssl_min_protocol_version: "PGSSLMINPROTOCOLVERSION",
  ssl_max_protocol_version: "PGSSLMAXPROTOCOLVERSION",
  channel_binding: "PGCHANNELBINDING",
  gssencmode: "PGGSSENCMODE",
  hostaddr: "PGHOSTADDR",
};
export type OptionName = keyof typeof VARIABLES;

/** `no-verify` is the `pg` package's own mode, which Heroku tells Node programs to set. */
const MODES = ["disable", "allow", "prefer", "require", "no-verify", "verify-ca", "verify-full"] as const;
const PROTOCOLS = ["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"] as const;

/**
 * Older ways to write `sslmode`, and the mode that each of their values means. libpq reads `ssl=true` as
 * `require`, but JDBC and `pg` verify the server, and so does toolgrant.
 */
const MODE_ALIASES = new Map([
  ["ssl=true", "verify-full"],
  ["ssl=1", "verify-full"],
  ["ssl=require", "require"],
  ["ssl=no-verify", "no-verify"],
  ["ssl=false", "disable"],
  ["ssl=0", "disable"],
  ["requiressl=1", "require"],
  ["requiressl=0", "prefer"],
]);

interface Option {
  value: string;
  inUrl: boolean;
  /** For messages: `sslmode in TOOLGRANT_DATABASE_URL`, or `PGSSLMODE`. */
  source: string;
}

export interface TlsOptions {
  mode: (typeof MODES)[number];
  negotiation: "postgres" | "direct";
  channelBinding: "disable" | "prefer" | "require";
  certificateMode: "disable" | "allow" | "require";
  minVersion: (typeof PROTOCOLS)[number];
  maxVersion: (typeof PROTOCOLS)[number];
  option(name: OptionName): Option | undefined;
  env: Environment;
}

export function isTlsOption(name: string): boolean {
  return Object.hasOwn(VARIABLES, name) || ["ssl", "requiressl", "uselibpqcompat"].includes(name);
}

/** Whether the mode refuses a connection in plain text. */
export function requiresTls(mode: TlsOptions["mode"]): boolean {
  return mode !== "disable" && mode !== "allow" && mode !== "prefer";
}

function conflict(what: string, mode: string, hint: string): Fault {
  return new Fault("invalid_setting", `${what} cannot be used with sslmode=${mode}.`, hint);
}

function resolveAlias([name, value]: [string, string]): [string, string] {
  if (name !== "ssl" && name !== "requiressl") return [name, value];
  return ["sslmode", MODE_ALIASES.get(`${name}=${value}`) ?? value];
}

/** `query` is the URL's options in order. The last of a name counts, and the URL comes before the environment. */
export function readTlsOptions(query: [string, string][], env: Environment): TlsOptions {
  // An alias never overrides `sslmode` itself, so `sslmode=verify-full&ssl=false` still verifies.
  const given = new Map([...query.map(resolveAlias), ...query]);
  function option(name: OptionName): Option | undefined {
    const inUrl = given.has(name);
    const variable = VARIABLES[name];
    const value = inUrl ? given.get(name) : variable && env[variable];
    if (!value) return undefined;
    return { value, inUrl, source: inUrl ? `${name} in TOOLGRANT_DATABASE_URL` : `${variable}` };
  }
  function choice<Value extends string>(name: OptionName, choices: readonly Value[], fallback: Value): Value {
    const { value = fallback, source } = option(name) ?? {};
    const found = choices.find((one) => one.toLowerCase() === value.toLowerCase());
    if (found) return found;
    const hint = `Set it to one of ${choices.join(", ")}.`;
    throw new Fault("invalid_setting", `${source} is ${quoted(value)}.`, hint);
  }

  const systemRoots = option("sslrootcert")?.value === "system";
  // libpq would fall back to plain text if the certificate that the URL names did not fit. Nobody means that.
  const impliesTls =
    option("sslrootcert")?.inUrl ||
    option("sslcert")?.inUrl ||
    given.get("sslnegotiation") === "direct" ||
    env.PGREQUIRESSL === "1";
  const mode = choice("sslmode", MODES, systemRoots ? "verify-full" : impliesTls ? "require" : "prefer");
  const negotiation = choice("sslnegotiation", ["postgres", "direct"], "postgres");
  const channelBinding = choice("channel_binding", ["disable", "prefer", "require"], "prefer");
  const minVersion = choice("ssl_min_protocol_version", PROTOCOLS, "TLSv1.2");
  const maxVersion = choice("ssl_max_protocol_version", PROTOCOLS, "TLSv1.3");
  // Kerberos is not supported, so a URL that insists on it is refused.
  choice("gssencmode", ["disable", "prefer"], "disable");

  if (systemRoots && mode !== "verify-full")
    throw conflict(
      "sslrootcert=system",
      mode,
      "Set sslmode=verify-full: a public authority signs for anybody, so the host name must be checked.",
    );
  if (negotiation === "direct" && !requiresTls(mode))
    throw conflict("sslnegotiation=direct", mode, "Set sslmode to require, verify-ca or verify-full.");
  if (channelBinding === "require" && mode === "disable")
    throw conflict("channel_binding=require", mode, "Channel binding needs TLS. Set sslmode=verify-full.");
  if (minVersion > maxVersion)
    throw new Fault(
      "invalid_setting",
      `ssl_min_protocol_version is ${minVersion}, which is above ssl_max_protocol_version.`,
      "Correct one of them in TOOLGRANT_DATABASE_URL, or in its PGSSL variable.",
    );
  const certificateMode = choice("sslcertmode", ["disable", "allow", "require"], "allow");
  return { mode, negotiation, channelBinding, certificateMode, minVersion, maxVersion, option, env };
}
