// What counts as expiring soon, for `status` and for the record `expiry.near`.
import { parseExpiry } from "../../core/manifest/values.ts";
import type { LiveState } from "../state/live.ts";

export const EXPIRY_NOTICE = 14 * 86_400_000;

export function expiresSoon(at: number): boolean {
  return at > Date.now() && at < Date.now() + EXPIRY_NOTICE;
}

export function expiringGrants({ objects }: LiveState): { name: string; expires: string }[] {
  return [...objects.values()].flatMap(({ manifest }) => {
    const expires = manifest.kind === "Grant" ? manifest.spec.expires : undefined;
    return expires && expiresSoon(parseExpiry(expires) ?? 0)
      ? [{ name: manifest.metadata.name, expires }]
      : [];
  });
}
