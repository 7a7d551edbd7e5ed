const MAX_BATCH_SIZE = 512;
/** With this many waiting, a second batch is worth its overhead: the process need not idle through a commit. */
const SECOND_BATCH_THRESHOLD = 12;

interface QueuedItem<Item, Result> {
  item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/**
 * Turns work on many items into work on one. Items that arrive while a batch is out go in the next,
 * so nobody waits on a timer, and a flood takes two connections however large it is.
 */
export function batched<Item, Result>(
  work: (items: Item[]) => Promise<Result[]>,
): (item: Item) => Promise<Result> {
  const queue: QueuedItem<Item, Result>[] = [];
  let inFlight = 0;
  let scheduled: NodeJS.Immediate | undefined;

  async function send(): Promise<void> {
    clearImmediate(scheduled);
    scheduled = undefined;
    const batch = queue.splice(0, MAX_BATCH_SIZE);
    inFlight++;
    try {
      const results = await work(batch.map(({ item }) => item));
      for (const [index, { resolve }] of batch.entries()) resolve(results[index] as Result);
    } catch (error) {
      // Those in the queue have already sat through this time-out; they are spared another.
      for (const { reject } of batch.concat(queue.splice(0))) reject(error);
    }
    inFlight--;
    sendIfDue();
  }

  function sendIfDue(): void {
    if (inFlight < 2 && queue.length >= SECOND_BATCH_THRESHOLD) void send();
    else if (inFlight === 0 && queue.length > 0) scheduled ??= setImmediate(send);
  }

  return (item) =>
    new Promise((resolve, reject) => {
      queue.push({ item, resolve, reject });
      sendIfDue();
    });
}
