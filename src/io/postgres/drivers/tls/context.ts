import { isIP } from "node:net";
import { type ConnectionOptions, createSecureContext } from "node:tls";
import { Fault, messageOf } from "../../../../core/fault.ts";
import { escapeLine } from "../../../../core/text/escape.ts";
import { readTlsFiles } from "./files.ts";
import { checkHostName } from "./host-name.ts";
import type { TlsOptions } from "./options.ts";

export interface TlsContext {
  ssl: ConnectionOptions;
  verifies: "nothing" | "authority" | "host";
}

function createContext(
  { mode, minVersion, maxVersion }: TlsOptions,
  host: string,
  { publicRoots, ...files }: ReturnType<typeof readTlsFiles>,
): TlsContext {
  const checksHost = mode === "verify-full" || publicRoots;
  try {
    return {
      verifies: files.ca === undefined ? "nothing" : checksHost ? "host" : "authority",
      ssl: {
        secureContext: createSecureContext({ ...files, minVersion, maxVersion }),
        rejectUnauthorized: files.ca !== undefined,
        checkServerIdentity: (_, certificate) => (checksHost ? checkHostName(host, certificate) : undefined),
        ...(!isIP(host) && { servername: host }),
      },
    };
  } catch (error) {
    throw new Fault(
      "invalid_setting",
      `The TLS files of TOOLGRANT_DATABASE_URL cannot be used: ${escapeLine(messageOf(error))}.`,
      "Check the files that sslcert, sslkey and sslcrl name.",
    );
  }
}

/**
 * Returns a function that gives the TLS settings of a new connection, and throws now if a file is unusable. The
 * files are read again each time, so that a renewed certificate needs no restart. While they are half replaced
 * or missing, the last good ones are used.
 */
export function loadTlsContext(options: TlsOptions, host: string): () => TlsContext {
  let files = readTlsFiles(options);
  let context = createContext(options, host, files);
  return () => {
    try {
      const latest = readTlsFiles(options);
      const lostAuthority =
        files.ca !== undefined && (latest.ca === undefined || latest.publicRoots !== files.publicRoots);
      if (lostAuthority || JSON.stringify(latest) === JSON.stringify(files)) return context;
      context = createContext(options, host, latest);
      files = latest;
      return context;
    } catch {
      return context;
    }
  };
}
