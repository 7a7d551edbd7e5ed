import { createHmac, hash, timingSafeEqual } from "node:crypto";
import { Hono } from "hono";
import { singleFlight } from "../concurrency/single-flight.ts";
import type { Queryable } from "../io/postgres/database.ts";
import { requestSync } from "../io/postgres/tables/sync.ts";

/** The largest payload that GitHub delivers. */
const MAX_BODY_BYTES = 25 * 2 ** 20;

/** Compares in constant time. Hashing first gives both sides the same length. */
function safeEqual(given: string, expected: string): boolean {
  return timingSafeEqual(hash("sha256", given, "buffer"), hash("sha256", expected, "buffer"));
}

/** GitHub's signature for this body, or undefined if the body is too large. */
async function expectedSignature(
  body: ReadableStream<Uint8Array> | null,
  secret: string,
): Promise<string | undefined> {
  const hmac = createHmac("sha256", secret);
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) return undefined;
    hmac.update(chunk);
  }
  return `sha256=${hmac.digest("hex")}`;
}

async function isAuthentic({ headers, body }: Request, secret: string): Promise<boolean> {
  const token = headers.get("x-gitlab-token");
  if (token !== null) return safeEqual(token, secret);
  const signature = headers.get("x-hub-signature-256");
  const expected = signature === null ? undefined : await expectedSignature(body, secret);
  return expected !== undefined && safeEqual(signature ?? "", expected);
}

/**
 * The forge's push webhook. Its payload is never parsed or trusted: a delivery only makes the leader poll the
 * source now.
 */
export function webhookRoutes(db: Queryable, secret: string | undefined): Hono {
  const wake = singleFlight(() => requestSync(db));
  return new Hono().post("/webhook", async (c) => {
    if (secret === undefined)
      return c.json({ error: "The webhook is off. Set TOOLGRANT_WEBHOOK_SECRET." }, 404);
    if (!(await isAuthentic(c.req.raw, secret))) {
      return c.json(
        { error: "X-Hub-Signature-256 or X-Gitlab-Token does not match the webhook secret." },
        401,
      );
    }
    await wake();
    return c.json({ status: "accepted" }, 202);
  });
}
