/**
 * Lets many callers share runs of `work`, one run at a time. Each gets a run that began after it asked,
 * never the one under way, which may have missed what the caller already knows. A failure reaches those
 * who wait for the next run too: otherwise each would sit through two time-outs.
 */
export function singleFlight<Result>(work: () => Promise<Result>): () => Promise<Result> {
  let running: Promise<Result> | undefined;
  let next: Promise<Result> | undefined;
  const start = (): Promise<Result> => {
    running = work().finally(() => {
      running = undefined;
    });
    return running;
  };
  return () => {
    if (next) return next;
    if (!running) return start();
    next = running
      .finally(() => {
        next = undefined;
      })
      .then(() => running ?? start());
    return next;
  };
}
