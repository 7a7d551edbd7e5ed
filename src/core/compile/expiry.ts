import type { Diagnostic } from "../manifest/diagnostics.ts";
import { parseExpiry } from "../manifest/values.ts";
import { quoted } from "../text/escape.ts";
import type { CompiledConfig } from "./compile.ts";

/** Expiry is not checked by `compile`, which has no clock so that a commit's validity never changes. */
export function expiredGrants({ objects }: CompiledConfig, now: number): Diagnostic[] {
  return objects.flatMap(({ manifest, locate }): Diagnostic[] => {
    if (manifest.kind !== "Grant" || manifest.spec.expires === undefined) return [];
    const { expires } = manifest.spec;
    if (now < (parseExpiry(expires) ?? 0)) return [];
    const message = `Grant ${quoted(manifest.metadata.name)} has expired (${expires}) and allows nothing. Extend it or delete it.`;
    return [{ severity: "warning", code: "grant_expired", ...locate(["spec", "expires"]), message }];
  });
}
