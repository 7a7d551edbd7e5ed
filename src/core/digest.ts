import { hash } from "node:crypto";
import canonicalize from "canonicalize";
import { serialiseExactly } from "./json-text.ts";

/** JSON by RFC 8785, except that an `ExactNumber` keeps its text. */
export function canonicalJson(value: unknown): string {
  return serialiseExactly(() => canonicalize(value) ?? "");
}

/** `sha256:` followed by the hex SHA-256 of the value as canonical JSON. */
export function digestOf(value: unknown): string {
  return `sha256:${hash("sha256", canonicalJson(value))}`;
}
