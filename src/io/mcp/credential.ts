import { isJsonObject } from "../../core/json.ts";

/** A shorter secret cannot be told from an ordinary word. */
const SHORTEST_SOUGHT = 6;

/** Whether any key or value spells the secret: plainly, percent-encoded or as base64. */
export function revealsSecret(value: unknown, secret: string | undefined): boolean {
  if (secret === undefined || secret.length < SHORTEST_SOUGHT) return false;
  const bytes = Buffer.from(secret);
  const base64 = bytes.toString("base64").replaceAll("=", "");
  const forms = [...new Set([secret, encodeURIComponent(secret), base64, bytes.toString("base64url")])];
  const pending = [value];
  while (pending.length > 0) {
    const next = pending.pop();
    if (Array.isArray(next)) for (const item of next) pending.push(item);
    else if (isJsonObject(next)) for (const [key, item] of Object.entries(next)) pending.push(key, item);
    else if (forms.some((form) => String(next).includes(form))) return true;
  }
  return false;
}
