// The MCP protocol versions that the endpoint speaks.
import { type HttpRejection, RPC_CODES } from "./responses.ts";

/** This version has no handshake: each request names its version, in a header and in `_meta`. */
export const VERSION_2026 = "2026-07-28";

/** Clients of this version send no version header, so it is the default. */
export const OLDEST_VERSION = "2025-03-26";

/** Newest first: `initialize` offers the first to a client that asks for none of them. */
export const VERSIONS_2025 = ["2025-11-25", "2025-06-18", OLDEST_VERSION];

const SUPPORTED = [VERSION_2026, ...VERSIONS_2025];

export function checkVersion(version: string): HttpRejection | undefined {
  if (SUPPORTED.includes(version)) return undefined;
  return {
    status: 400,
    code: RPC_CODES.unsupportedVersion,
    message: `Unsupported protocol version. Use one of ${SUPPORTED.join(", ")}.`,
    data: { supported: SUPPORTED, requested: version.slice(0, 64) },
  };
}
