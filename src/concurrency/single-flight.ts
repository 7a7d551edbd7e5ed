/**
 * Lets concurrent callers share executions of `work`, with one in flight at a time. Each caller gets an
 * execution that began after it asked, never the one under way, which may have missed a change that the caller
 * already knows of. A failure also rejects those who are waiting for the next execution: otherwise each would
 * wait through two timeouts.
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
