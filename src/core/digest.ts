import { hash } from "node:crypto";
import canonicalize from "canonicalize";

/** `sha256:` followed by the hex SHA-256 of the value as canonical JSON (RFC 8785). */
export function digestOf(value: unknown): string {
  return `sha256:${hash("sha256", canonicalize(value) ?? "")}`;
}
