import { isStoreFault } from "../core/fault.ts";

/** Each call of a batch may take a few locks, and PostgreSQL has room for only some thousands. */
const MAX_BATCH_SIZE = 128;
/**
 * With this many items waiting, a second batch starts while the first is in flight. That is then worth its
 * overhead, since the process does not sit idle during a commit.
 */
const SECOND_BATCH_THRESHOLD = 16;

interface QueuedItem<Item, Result> {
  item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/**
 * Turns a function on many items into a function on one, by batching concurrent calls. Items that arrive while
 * a batch is in flight go in the next batch, so nobody waits on a timer. At most two batches are in flight, so
 * a flood of any size takes two connections. `work` returns one result for each item, in order. If it fails for
 * another reason than the database's own, it must have changed nothing: the batch is then halved until the item at
 * fault is alone.
 */
export function batched<Item, Result>(
  work: (items: Item[]) => Promise<Result[]>,
): (item: Item) => Promise<Result> {
  const queue: QueuedItem<Item, Result>[] = [];
  let inFlight = 0;
  let scheduled: NodeJS.Immediate | undefined;

  async function run(batch: QueuedItem<Item, Result>[]): Promise<void> {
    try {
      const results = await work(batch.map(({ item }) => item));
      for (const [index, { resolve }] of batch.entries()) resolve(results[index] as Result);
    } catch (error) {
      if (isStoreFault(error)) throw error;
      if (batch.length === 1) return batch[0]?.reject(error);
      await run(batch.slice(0, batch.length >> 1));
      await run(batch.slice(batch.length >> 1));
    }
  }

  async function send(): Promise<void> {
    clearImmediate(scheduled);
    scheduled = undefined;
    const batch = queue.splice(0, MAX_BATCH_SIZE);
    inFlight++;
    try {
      await run(batch);
    } catch (error) {
      // The queued items fail too: they have already waited through this timeout, and should not wait through
      // another.
      for (const { reject } of batch.concat(queue.splice(0))) reject(error);
    }
    inFlight--;
    sendIfDue();
  }

  /** A batch costs as much as several items do. So it waits for as long as each turn of the event loop adds to it. */
  function sendWhenQuiet(lengthBefore: number): void {
    if (queue.length > lengthBefore) scheduled = setImmediate(sendWhenQuiet, queue.length);
    else void send();
  }

  function sendIfDue(): void {
    if (inFlight < 2 && queue.length >= SECOND_BATCH_THRESHOLD) void send();
    else if (inFlight === 0 && queue.length > 0) scheduled ??= setImmediate(sendWhenQuiet, 1);
  }

  return (item) =>
    new Promise((resolve, reject) => {
      queue.push({ item, resolve, reject });
      sendIfDue();
    });
}
