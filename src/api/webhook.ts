import { Hono } from "hono";
import { singleFlight } from "../concurrency/single-flight.ts";
import type { Queryable } from "../io/postgres/database.ts";
import { requestSync } from "../io/postgres/tables/sync.ts";
import { isAuthentic } from "./webhook-signatures.ts";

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
        {
          error:
            "No signature or token matches the webhook secret, or the signed timestamp is over 5 minutes off.",
        },
        401,
      );
    }
    await wake();
    return c.json({ status: "accepted" }, 202);
  });
}
