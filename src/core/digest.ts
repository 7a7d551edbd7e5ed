import { hash } from "node:crypto";
import canonicalize from "canonicalize";

/** `sha256:` and the hex SHA-256 of the value's RFC 8785 form. */
export function digestOf(value: unknown): string {
  return `sha256:${hash("sha256", canonicalize(value) ?? "")}`;
}
