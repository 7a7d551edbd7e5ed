// How each git host proves that a webhook delivery is its own.
import { createHmac, type Hmac, hash, timingSafeEqual } from "node:crypto";

/** The largest payload that GitHub delivers. */
const MAX_BODY_BYTES = 25 * 2 ** 20;
/** How far a signed timestamp may be from this machine's clock. */
const MAX_SKEW_SECONDS = 300;

/** The headers that hold the body's HMAC-SHA256 in hex, and what comes before it. */
const BODY_SIGNATURES = {
  // GitHub
  "x-hub-signature-256": "sha256=",
  // Bitbucket Cloud and Data Center. Other hosts put SHA-1 here, which is not accepted.
  "x-hub-signature": "sha256=",
  "x-gitea-signature": "",
  "x-forgejo-signature": "",
  "x-gogs-signature": "",
};

interface SignatureCheck {
  /** It still needs the body. */
  hmac: Hmac;
  encoding: "hex" | "base64";
  given: string[];
}

/** Compares in constant time. Hashing first gives both sides the same length. */
function safeEqual(given: string, expected: string): boolean {
  return timingSafeEqual(hash("sha256", given, "buffer"), hash("sha256", expected, "buffer"));
}

function withoutPrefix(text: string | null, prefix: string): string[] {
  return text?.startsWith(prefix) ? [text.slice(prefix.length)] : [];
}

function bodySignature(headers: Headers, secret: string): SignatureCheck {
  const given = Object.entries(BODY_SIGNATURES).flatMap(([name, prefix]) =>
    withoutPrefix(headers.get(name), prefix),
  );
  return { hmac: createHmac("sha256", secret), encoding: "hex", given };
}

/** GitLab's signing token follows Standard Webhooks: the key is the base64 after `whsec_`. */
function standardSignature(headers: Headers, secret: string): SignatureCheck {
  const [encoded] = withoutPrefix(secret, "whsec_");
  const key = encoded === undefined ? Buffer.from(secret) : Buffer.from(encoded, "base64");
  const timestamp = headers.get("webhook-timestamp");
  const usable = key.length > 0 && Math.abs(Date.now() / 1000 - Number(timestamp)) <= MAX_SKEW_SECONDS;
  const entries = usable ? (headers.get("webhook-signature")?.split(/,? /) ?? []) : [];
  return {
    hmac: createHmac("sha256", key).update(`${headers.get("webhook-id")}.${timestamp}.`),
    encoding: "base64",
    given: entries.flatMap((entry) => withoutPrefix(entry, "v1,")),
  };
}

/** One proof is enough: a host may send several, of which some are for another secret. */
export async function isAuthentic({ headers, body }: Request, secret: string): Promise<boolean> {
  if (safeEqual(headers.get("x-gitlab-token") ?? "", secret)) return true;
  const checks = [bodySignature(headers, secret), standardSignature(headers, secret)].filter(
    ({ given }) => given.length > 0,
  );
  if (checks.length === 0) return false;
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) return false;
    for (const { hmac } of checks) hmac.update(chunk);
  }
  return checks.some(({ hmac, encoding, given }) => {
    const expected = hmac.digest(encoding);
    return given.some((signature) => safeEqual(signature, expected));
  });
}
