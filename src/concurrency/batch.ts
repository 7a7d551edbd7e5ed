const LARGEST_BATCH = 512;
/** With this many waiting, a second batch is worth its overhead: the process need not idle through a commit. */
const WORTH_A_SECOND = 12;

interface Waiting<Item, Result> {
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
  const queue: Waiting<Item, Result>[] = [];
  let out = 0;
  let gathering: NodeJS.Immediate | undefined;

  async function send(): Promise<void> {
    clearImmediate(gathering);
    gathering = undefined;
    const batch = queue.splice(0, LARGEST_BATCH);
    out++;
    try {
      const results = await work(batch.map(({ item }) => item));
      for (const [index, { resolve }] of batch.entries()) resolve(results[index] as Result);
    } catch (error) {
      // Those in the queue have already sat through this time-out; they are spared another.
      for (const { reject } of batch.concat(queue.splice(0))) reject(error);
    }
    out--;
    sendIfDue();
  }

  function sendIfDue(): void {
    if (out < 2 && queue.length >= WORTH_A_SECOND) void send();
    else if (out === 0 && queue.length > 0) gathering ??= setImmediate(send);
  }

  return (item) =>
    new Promise((resolve, reject) => {
      queue.push({ item, resolve, reject });
      sendIfDue();
    });
}
