// The MCP protocol versions that the endpoint speaks.
import { type HttpRejection, RPC_CODES } from "./responses.ts";

/** This version has no handshake: each request names its version, in a header and in `_meta`. */
export const VERSION_2026 = "2026-07-28";

/** Clients of this version, and of older ones, need send no version header, so it is the default. */
export const DEFAULT_VERSION = "2025-03-26";

/** The versions that begin with `initialize`. It offers the first to a client that asks for none of them. */
export const LEGACY_VERSIONS = ["2025-11-25", "2025-06-18", DEFAULT_VERSION, "2024-11-05", "2024-10-07"];

const SUPPORTED = [VERSION_2026, ...LEGACY_VERSIONS];

export function checkVersion(version: string): HttpRejection | undefined {
  if (SUPPORTED.includes(version)) return undefined;
  return {
    status: 400,
    code: RPC_CODES.unsupportedVersion,
    message: `Unsupported protocol version. Use one of ${SUPPORTED.join(", ")}.`,
    data: { supported: SUPPORTED, requested: version.slice(0, 64) },
  };
}
