// Recognises the ways in which TLS to PostgreSQL fails, each with its remedy.
import { codeOf, messageOf } from "../../../../core/fault.ts";
import { NOT_BOUND } from "./channel-binding.ts";
import { WRONG_HOST } from "./host-name.ts";

interface TlsFailure {
  /** Matched against the error's code, a space, and its message. */
  pattern: RegExp;
  /** Replaces a message that only OpenSSL's authors can read. */
  reason?: string;
  hint: string;
}

const NO_TLS = /The server does not support SSL connections/;

/** The first that matches counts. Patterns that start with a SQLSTATE are the server's or a pooler's own refusals. */
const FAILURES: TlsFailure[] = [
  {
    pattern: NO_TLS,
    reason: "it does not offer TLS",
    hint: "Turn on `ssl` in the server. If the network or a local proxy protects the connection, set sslmode=disable.",
  },
  {
    pattern: new RegExp(`^${WRONG_HOST} `),
    hint: "Use a host that the certificate names, with hostaddr for its address if need be. If the authority signs only for this server, sslmode=verify-ca is enough.",
  },
  {
    pattern: /^(CERT_HAS_EXPIRED|CERT_NOT_YET_VALID) /,
    hint: "Check this machine's clock. Then renew the server's certificate, or download the provider's current CA for sslrootcert.",
  },
  {
    pattern: /^(CERT_REVOKED|UNABLE_TO_GET_CRL|CRL_\w+) /,
    hint: "Replace the server's certificate if it was revoked. Otherwise, give sslcrl a current list from each authority in the chain.",
  },
  {
    pattern:
      /^(\w*SELF_SIGNED_CERT\w*|UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)\w+|CERT_(UNTRUSTED|REJECTED|SIGNATURE_FAILURE)|INVALID_(CA|PURPOSE)) /,
    reason: "its certificate is not signed by a trusted authority",
    hint: "Download the provider's CA certificate, and set sslrootcert to that file. It replaces PGSSLROOTCERT and ~/.postgresql/root.crt.",
  },
  {
    pattern: /SSL routines.*alert certificate required|^28000 connection requires a valid client certificate/,
    reason: "it wants a client certificate",
    hint: "Set sslcert and sslkey in TOOLGRANT_DATABASE_URL to the client certificate and its key.",
  },
  {
    pattern:
      /SSL routines.*alert (unknown ca|decrypt error|(\w+ )?certificate)|^(28000|08P01) certificate authentication/,
    reason: "it refused the client certificate",
    hint: "Check that sslcert has not expired, was issued for this user, and is signed by an authority that the server trusts.",
  },
  {
    pattern: /SSL routines.*(alert protocol version|unsupported protocol|no protocols available)/,
    reason: "it accepts none of the allowed versions of TLS",
    hint: "Check ssl_min_protocol_version and ssl_max_protocol_version, here and in the server.",
  },
  {
    pattern: new RegExp(`^${NOT_BOUND} `),
    hint: "channel_binding=require needs TLS and a SCRAM password, and many poolers lack it. Set channel_binding=prefer with sslmode=verify-full.",
  },
  {
    pattern: /^28000 SCRAM channel binding/,
    hint: "Something between here and the server ends TLS. If that is your own proxy, set channel_binding=disable.",
  },
  {
    pattern:
      /^28000 .*pg_hba\.conf.*(no encryption|SSL off)$|^\w{5} (SSL (connection is )?required|connection is insecure)/,
    hint: "The server may accept only TLS: set sslmode=verify-full in TOOLGRANT_DATABASE_URL. Otherwise, allow this host and user in its pg_hba.conf.",
  },
  {
    pattern: /SSL routines|before secure TLS connection was established|error establishing an SSL connection/,
    reason: "the TLS handshake failed",
    hint: "Check that the port is PostgreSQL's, and read the server's log. sslnegotiation=direct needs PostgreSQL 17 or later.",
  },
];

export function recogniseTlsFailure(error: unknown): TlsFailure | undefined {
  const text = `${codeOf(error)} ${messageOf(error)}`;
  return FAILURES.find(({ pattern }) => pattern.test(text));
}

/** Whether a connection that failed like this may work with TLS if it had none, or without TLS if it had it. */
export function mayFallBack(error: unknown): boolean {
  return codeOf(error) === "28000" || recogniseTlsFailure(error) !== undefined;
}

/** Of the two failures of `sslmode=prefer` or `allow`, the one that says more. */
export function clearerFailure(withTls: unknown, withoutTls: unknown): unknown {
  return NO_TLS.test(messageOf(withTls)) || (mayFallBack(withTls) && !mayFallBack(withoutTls))
    ? withoutTls
    : withTls;
}
