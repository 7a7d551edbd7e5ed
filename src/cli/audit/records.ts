// `audit export --format records`, which can follow the trail.
import { setTimeout as delay } from "node:timers/promises";
import type { InputOf, OutputOf } from "../../control/operations/list.ts";
import { codeOf, messageOf } from "../../core/fault.ts";
import type { OperationsClient } from "../client.ts";
import type { Cli } from "../context.ts";
import { onFirstSignal } from "../host.ts";
import { jsonLines, writeStdout } from "./output.ts";

type RecordsQuery = InputOf<"audit_records">;
type RecordsPage = OutputOf<"audit_records">;

const POLL_INTERVAL = 500;
/** An event has the time at which its transaction began, and may be sealed this much later. */
const SEALING_MARGIN = 2_000;
/** `bad_reply` is what a proxy answers while the server behind it is down. */
const PASSING_FAULTS = ["store_unavailable", "server_unreachable", "bad_reply", "overloaded"];

export async function exportRecords(cli: Cli, query: RecordsQuery): Promise<void> {
  const client = await cli.client();
  let page = await client.call("audit_records", query);
  while ((await writeStdout(cli, jsonLines(page.records))) && page.next !== null) {
    page = await client.call("audit_records", { ...query, cursor: page.next });
  }
}

/** `fetch` leaves a listener on its signal until garbage is collected, so each request has a signal of its own. */
async function readPage(
  client: OperationsClient,
  query: RecordsQuery,
  signal: AbortSignal,
): Promise<RecordsPage> {
  signal.throwIfAborted();
  const request = new AbortController();
  const abort = (): void => request.abort();
  signal.addEventListener("abort", abort);
  return client
    .call("audit_records", query, request.signal)
    .finally(() => signal.removeEventListener("abort", abort));
}

async function readThroughOutage(
  cli: Cli,
  client: OperationsClient,
  query: RecordsQuery,
  signal: AbortSignal,
): Promise<RecordsPage> {
  for (let failures = 0; ; failures++) {
    try {
      const page = await readPage(client, query, signal);
      if (failures > 0) cli.note("Following again.");
      return page;
    } catch (error) {
      if (!PASSING_FAULTS.includes(codeOf(error) ?? "")) throw error;
      if (failures === 0) cli.note(`${messageOf(error)} Trying again until it answers.`);
      await delay(POLL_INTERVAL * Math.min(failures + 1, 10), undefined, { signal });
    }
  }
}

/** Ends at a signal, when the reader closes the pipe, or once the time `before` has passed. */
export async function followRecords(cli: Cli, { since, after, ...query }: RecordsQuery): Promise<void> {
  const client = await cli.client({ share: true });
  const stopping = new AbortController();
  const { signal } = stopping;
  const stopListening = onFirstSignal(cli.host, () => stopping.abort());
  const endsAt = query.before === undefined ? Infinity : Date.parse(query.before) + SEALING_MARGIN;
  // The server looks for `since` only once. If that time is still to come, the records before it are dropped here.
  let startsAt = since === undefined ? -Infinity : Date.parse(since);
  let written: number | undefined;
  try {
    // The first request is not tried again, so that a wrong URL is an error.
    let askedAt = Date.now();
    let page = await readPage(client, { ...query, since, after }, signal);
    for (;;) {
      const first = page.records.findIndex(({ at }) => Date.parse(at) >= startsAt);
      if (first >= 0) {
        startsAt = -Infinity;
        if (!(await writeStdout(cli, jsonLines(page.records.slice(first))))) return;
      }
      written = page.through;
      if (page.next === null) {
        if (askedAt > endsAt) return;
        await delay(POLL_INTERVAL, undefined, { signal });
        askedAt = Date.now();
      }
      const position = page.next === null ? { after: page.through } : { cursor: page.next };
      page = await readThroughOutage(cli, client, { ...query, ...position }, signal);
    }
  } catch (error) {
    if (written !== undefined) cli.note(`To go on from here, pass --after ${written}.`);
    if (!signal.aborted) throw error;
  } finally {
    stopListening();
  }
}
