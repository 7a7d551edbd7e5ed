// The links of the audit hash chain: how one is computed, and its text form `SEQ:HASH`.

import { hash } from "node:crypto";
import { digestOf } from "../../core/digest.ts";
import type { Queryable } from "../../io/postgres/database.ts";
import { type ChainLink, readTrailPage, type Seal, type TrailRow } from "../../io/postgres/tables/chain.ts";

export const LINK_PATTERN = "^[0-9]{1,15}:[0-9a-f]{64}$";

export function eventDigest({ event }: TrailRow): string {
  return digestOf(event).slice("sha256:".length);
}

/** Never change this formula: stored chains depend on it, and docs/audit.md gives it to auditors. */
export function computeSeal(previous: ChainLink, row: TrailRow): Seal {
  const digest = eventDigest(row);
  return { seq: row.seq, digest, hash: hash("sha256", `${previous.hash} ${row.seq} ${digest}`) };
}

export function formatLink({ seq, hash }: ChainLink): string {
  return `${seq}:${hash}`;
}

export function parseLink(text: string): ChainLink {
  const [seq, hash = ""] = text.split(":");
  return { seq: Number(seq), hash };
}

/**
 * Yields the events in pages, oldest first, with no transaction open. The next page is read while the current one
 * is used, so at most two are in memory.
 */
export async function* trailPages(db: Queryable, after: number, through: number): AsyncGenerator<TrailRow[]> {
  let page = await readTrailPage(db, after, through);
  for (let last = page.at(-1); last !== undefined; last = page.at(-1)) {
    const next = readTrailPage(db, last.seq, through);
    // A consumer that stops early never awaits this page, so its failure must not be an unhandled rejection.
    next.catch(() => {});
    yield page;
    page = await next;
  }
}
