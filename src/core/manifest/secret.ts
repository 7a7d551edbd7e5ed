import type { SecretRef } from "./manifest.ts";

/** Where a secret is kept, for a message. */
export function describeSecret(ref: SecretRef): string {
  return "file" in ref
    ? `file "${ref.file}" in TOOLGRANT_SECRETS_DIR`
    : `variable TOOLGRANT_SECRET_${ref.env}`;
}

/** Equal for equal references. It is stored, so its form is fixed. */
export function secretKey(ref: SecretRef): string {
  return "file" in ref ? `file:${ref.file}` : `env:${ref.env}`;
}
