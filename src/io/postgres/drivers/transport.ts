// What protects the connection to a PostgreSQL server, and what an operator is told about it.

export interface Transport {
  /** Over loopback or a Unix socket. */
  local: boolean;
  encrypted: boolean;
  /** What must be true of the server's certificate for a connection to be made. */
  verifies: "nothing" | "authority" | "host";
}

const VERIFY_HINT =
  "Set sslmode=verify-full in TOOLGRANT_DATABASE_URL, with sslrootcert as the provider's CA file, or as `system`.";

/** There is a `hint` only if the operator should act. */
export function describeTransport({ local, encrypted, verifies }: Transport): {
  message: string;
  hint?: string;
} {
  const subject = "The connection to the database";
  if (verifies === "host") return { message: `${subject} is encrypted, and the server is verified.` };
  if (verifies === "authority")
    return {
      message: `${subject} is encrypted, and the server's authority is verified, though not its name.`,
    };
  if (local) return { message: `${subject} stays on this machine.` };
  return encrypted
    ? { message: `${subject} is encrypted, but the server is not verified.`, hint: VERIFY_HINT }
    : { message: `${subject} is not encrypted.`, hint: `Turn on TLS in the server. ${VERIFY_HINT}` };
}
